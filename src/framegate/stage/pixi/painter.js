// Draws the lists of shapes in scene.json, one for each frame.

const { antialias = true, scale = 1 } = window.framegate?.knobs ?? {};
const { width, height, fps, frames } = await (await fetch("scene.json")).json();

// With autoDensity off, the canvas keeps every pixel that the resolution gives it.
const renderer = new PIXI.WebGLRenderer();
await renderer.init({ width, height, antialias, resolution: scale, autoDensity: false });
renderer.limits.maxBatchableTextures = 1; // software WebGL pays for every sampler at every pixel
document.body.append(renderer.canvas);

const textures = new Map();
const textureKey = ({ svg, size }) => `${size} ${svg}`;
for (const sprite of frames.flat().filter(({ type }) => type === "Sprite")) {
  if (!textures.has(textureKey(sprite))) textures.set(textureKey(sprite), await rasterise(sprite));
}

async function rasterise({ svg, size }) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = size.map((side) => Math.ceil(side * scale));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return PIXI.Texture.from(canvas);
}

function painted(graphics, { fill, outline }) {
  graphics.fill(fill);
  if (outline) graphics.stroke({ color: outline.colour, width: outline.width, join: "round" });
  return graphics;
}

const fades = new Map();
function fade(top, bottom) {
  const colorStops = [top, bottom].map((color, offset) => ({ color, offset }));
  if (!fades.has(top + bottom)) fades.set(top + bottom, new PIXI.FillGradient({ colorStops }));
  return fades.get(top + bottom);
}

const builders = {
  Polygon: (shape) => painted(new PIXI.Graphics().poly(shape.points.flat()), shape),
  Ellipse: (shape) => painted(new PIXI.Graphics().ellipse(...shape.centre, ...shape.radii), shape),
  Gradient: ({ corner, size, top, bottom }) =>
    new PIXI.Graphics().rect(...corner, ...size).fill(fade(top, bottom)),
  Sprite(shape) {
    const [[x, y], [width, height]] = [shape.centre, shape.size];
    const texture = textures.get(textureKey(shape));
    return new PIXI.Sprite({ texture, anchor: 0.5, x, y, width, height, angle: shape.angle });
  },
};

function draw(ms) {
  const index = (ms * fps) / 1000;
  const shapes = Math.abs(index - Math.round(index)) < 0.01 && frames[Math.round(index)];
  if (!shapes) {
    throw new Error(`no shapes for ${ms} ms: give the command the scene's --fps and --duration`);
  }
  const stage = new PIXI.Container({ children: shapes.map((each) => builders[each.type](each)) });
  renderer.render(stage);
  stage.destroy({ children: true, context: true });
  requestAnimationFrame(draw);
}
requestAnimationFrame(draw);
