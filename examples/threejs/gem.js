// An ordinary three.js page: nothing in it knows about framegate.
import * as THREE from "three";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setPixelRatio(devicePixelRatio);
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(40, innerWidth / innerHeight);
camera.position.z = 5;

const material = (color) => new THREE.MeshLambertMaterial({ color, flatShading: true });
const gem = new THREE.Mesh(new THREE.IcosahedronGeometry(1), material("#ee4035"));
const ring = new THREE.Mesh(new THREE.TorusGeometry(1.5, 0.09, 4, 6), material("#ffc233"));
const sun = new THREE.DirectionalLight("white", 2.5);
sun.position.set(2, 3, 4);

const scene = new THREE.Scene().add(gem, ring, sun, new THREE.AmbientLight("white", 0.9));
scene.background = new THREE.Color("#1b2140");

renderer.setAnimationLoop((ms) => {
  gem.rotation.set(0.4, ms / 1000, 0);
  ring.rotation.set(-1, 0.3, -ms / 1500);
  renderer.render(scene, camera);
});
