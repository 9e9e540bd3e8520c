// Exact pixels from a PNG. Reading them back from a canvas would premultiply alpha, cut 16 bits
// to 8 and apply colour profiles, any of which can hide the very change that is being shown.

/** Decode RGB or RGBA without interlacing, to `{width, height, channels, peak, samples}`. */
export async function decodePng(bytes) {
  const file = new DataView(bytes.buffer);
  const [width, height] = [file.getUint32(16), file.getUint32(20)];
  const [deep, channels] = [bytes[24] === 16, bytes[25] === 6 ? 4 : 3];
  const stream = new Blob(pixelChunks(bytes, file)).stream();
  const inflated = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
  const filtered = new Uint8Array(await inflated.arrayBuffer());
  const plain = unfilter(filtered, width, height, deep ? 2 * channels : channels);
  return {
    width,
    height,
    channels,
    peak: deep ? 65535 : 255,
    samples: deep ? widen(plain) : plain,
  };
}

function pixelChunks(bytes, file) {
  const IDAT = 0x49444154;
  const chunks = [];
  for (let at = 8; at < bytes.length; at += 12 + file.getUint32(at)) {
    if (file.getUint32(at + 4) === IDAT)
      chunks.push(bytes.subarray(at + 8, at + 8 + file.getUint32(at)));
  }
  return chunks;
}

function unfilter(filtered, width, height, pixelBytes) {
  const stride = width * pixelBytes;
  const plain = new Uint8Array(stride * height);
  let above = new Uint8Array(stride);
  for (let y = 0; y < height; y++) {
    const start = y * (stride + 1);
    const line = plain.subarray(y * stride, (y + 1) * stride);
    line.set(filtered.subarray(start + 1, start + 1 + stride));
    if (filtered[start]) unfilterLine(filtered[start], line, above, pixelBytes);
    above = line;
  }
  return plain;
}

function unfilterLine(filter, line, above, back) {
  for (let at = 0; at < line.length; at++) {
    const left = at < back ? 0 : line[at - back];
    if (filter === 1) line[at] += left;
    else if (filter === 2) line[at] += above[at];
    else if (filter === 3) line[at] += (left + above[at]) >> 1;
    else line[at] += paeth(left, above[at], at < back ? 0 : above[at - back]);
  }
}

function paeth(left, up, corner) {
  const toLeft = Math.abs(up - corner);
  const toUp = Math.abs(left - corner);
  const toCorner = Math.abs(left + up - 2 * corner);
  if (toLeft <= toUp && toLeft <= toCorner) return left;
  return toUp <= toCorner ? up : corner;
}

function widen(bigEndian) {
  const samples = new Uint16Array(bigEndian.length / 2);
  for (let at = 0; at < samples.length; at++)
    samples[at] = (bigEndian[2 * at] << 8) | bigEndian[2 * at + 1];
  return samples;
}
