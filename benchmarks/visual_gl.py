"""Drawing triangles with OpenGL ES on three software GPUs: two of Mesa's, and Chromium's."""

import base64
import ctypes
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from ctypes import byref, c_char_p, c_int, c_void_p
from functools import cache
from multiprocessing import get_context

import numpy as np
from playwright.sync_api import sync_playwright

DRIVERS = ("llvmpipe", "softpipe", "SwiftShader")
_VERTEX = """attribute vec4 place; attribute vec3 colour; attribute vec3 texel;
varying vec3 c; varying vec3 t;
void main() { gl_Position = place; c = colour; t = texel; }"""
_FRAGMENT = """precision highp float; uniform sampler2D image; varying vec3 c; varying vec3 t;
void main() { gl_FragColor = vec4(c * mix(vec3(1.0), texture2D(image, t.xy).rgb, t.z), 1.0); }"""
_IN_WEBGL = """([sources, vertices, texture, side, [width, height], antialias]) => {
  const gl = new OffscreenCanvas(width, height).getContext("webgl", { antialias });
  const renderer = gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL;
  if (!gl.getParameter(renderer).includes("SwiftShader")) throw Error("another GPU");
  const program = gl.createProgram();
  [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((kind, at) => {
    const each = gl.createShader(kind);
    gl.shaderSource(each, sources[at]), gl.compileShader(each), gl.attachShader(program, each);
  });
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, Uint8Array.fromBase64(vertices), gl.STATIC_DRAW);
  [["place", 0, 4], ["colour", 4, 3], ["texel", 7, 3]].forEach(([name, start, count], at) => {
    gl.bindAttribLocation(program, at, name), gl.enableVertexAttribArray(at);
    gl.vertexAttribPointer(at, count, gl.FLOAT, false, 40, 4 * start);
  });
  gl.linkProgram(program), gl.useProgram(program), gl.enable(gl.DEPTH_TEST);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  const texels = Uint8Array.fromBase64(texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, side, side, 0, gl.RGB, gl.UNSIGNED_BYTE, texels);
  gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  gl.drawArrays(gl.TRIANGLES, 0, atob(vertices).length / 40);
  const pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  gl.getExtension("WEBGL_lose_context").loseContext();
  return pixels.toBase64();
}"""
_TEXTURE, _RGB, _RGBA, _BYTE, _FLOAT, _END = 0x0DE1, 0x1907, 0x1908, 0x1401, 0x1406, 0x3038
_FRAME, _DRAW_FRAME = 0x8D40, 0x8CA9


def drawn(driver: str, vertices, texture, size: tuple[int, int], samples: int):
    """A vertex has its clip-space place, a colour, and a texel with the texture's share."""
    vertices = np.ascontiguousarray(vertices, np.float32)
    if driver == "SwiftShader":
        data = (base64.b64encode(each).decode() for each in (vertices, texture))
        given = [[_VERTEX, _FRAGMENT], *data, len(texture), list(size), bool(samples)]
        pixels = base64.b64decode(_page().evaluate(_IN_WEBGL, given))
    else:
        pixels = (
            _process(driver).submit(_in_mesa, driver, vertices, texture, size, samples).result()
        )
    return np.frombuffer(pixels, np.uint8).reshape(*size[::-1], 4)[::-1, :, :3].copy()


@cache
def _page():
    chromium = sync_playwright().start().chromium
    program = shutil.which("chromium-headless-shell")
    return chromium.launch(executable_path=program, args=["--use-angle=swiftshader"]).new_page()


@cache
def _process(_driver: str) -> ProcessPoolExecutor:
    """Mesa chooses its driver once in a process."""
    return ProcessPoolExecutor(1, get_context("spawn"))


@cache
def _libraries(driver: str):
    os.environ |= {"GALLIUM_DRIVER": driver, "EGL_PLATFORM": "surfaceless"}
    egl, gl = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libGLESv2.so.2")
    for maker in (egl.eglGetDisplay, egl.eglCreateContext):
        maker.restype = c_void_p
    display = c_void_p(egl.eglGetDisplay(None))
    assert egl.eglInitialize(display, None, None), driver
    return egl, gl, display


def _numbers(*values: int):
    return (c_int * (len(values) + 1))(*values, _END)


@cache
def _context(driver: str, size: tuple[int, int], samples: int):
    egl, gl, display = _libraries(driver)
    config, found = c_void_p(), c_int()
    egl.eglChooseConfig(display, _numbers(0x3033, 1, 0x3040, 4), byref(config), 1, byref(found))
    context = c_void_p(egl.eglCreateContext(display, config, None, _numbers(0x3098, 3)))
    egl.eglMakeCurrent(*(current := (display, None, None, context)))
    buffers, frames = (c_int * 3)(), (c_int * 2)()  # frame 1 is drawn in, and resolved into 2
    gl.glGenRenderbuffers(3, buffers)
    gl.glGenFramebuffers(2, frames)
    parts = (1, 0x8CE0, 0x8058, samples), (1, 0x8D00, 0x81A6, samples), (2, 0x8CE0, 0x8058, 0)
    for buffer, (frame, attachment, layout, count) in zip(buffers, parts, strict=True):
        gl.glBindFramebuffer(_FRAME, frame)
        gl.glBindRenderbuffer(0x8D41, buffer)
        gl.glRenderbufferStorageMultisample(0x8D41, count, layout, *size)
        gl.glFramebufferRenderbuffer(_FRAME, attachment, 0x8D41, buffer)
    gl.glViewport(0, 0, *size)
    gl.glGetString.restype = c_char_p
    assert driver in gl.glGetString(0x1F01).decode(), gl.glGetString(0x1F01)
    program = gl.glCreateProgram()
    for kind, source in ((0x8B31, _VERTEX), (0x8B30, _FRAGMENT)):
        shader = gl.glCreateShader(kind)
        gl.glShaderSource(shader, 1, byref(c_char_p(source.encode())), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    for index, name in enumerate((b"place", b"colour", b"texel")):
        gl.glBindAttribLocation(program, index, name)
        gl.glEnableVertexAttribArray(index)
    gl.glLinkProgram(program)
    gl.glUseProgram(program)
    gl.glEnable(0x0B71)  # the depth test
    return current


def _in_mesa(driver: str, vertices, texture, size: tuple[int, int], samples: int):
    egl, gl, _ = _libraries(driver)
    egl.eglMakeCurrent(*_context(driver, size, samples))
    side = len(texture)
    gl.glTexImage2D(_TEXTURE, 0, _RGB, side, side, 0, _RGB, _BYTE, c_void_p(texture.ctypes.data))
    gl.glGenerateMipmap(_TEXTURE)
    gl.glTexParameteri(_TEXTURE, 0x2801, 0x2703)  # trilinear filtering
    for index, (start, count) in enumerate(((0, 4), (4, 3), (7, 3))):
        first = c_void_p(vertices.ctypes.data + 4 * start)
        gl.glVertexAttribPointer(index, count, _FLOAT, 0, 40, first)
    gl.glBindFramebuffer(_FRAME, 1)
    gl.glClear(0x4100)
    gl.glDrawArrays(4, 0, len(vertices))
    gl.glBindFramebuffer(_DRAW_FRAME, 2)
    gl.glBlitFramebuffer(0, 0, *size, 0, 0, *size, 0x4000, 0x2600)
    gl.glBindFramebuffer(_FRAME, 2)
    pixels = np.empty((size[1], size[0], 4), np.uint8)
    gl.glReadPixels(0, 0, *size, _RGBA, _BYTE, c_void_p(pixels.ctypes.data))
    assert not gl.glGetError()
    return pixels.tobytes()
