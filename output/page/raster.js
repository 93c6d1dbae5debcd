// Draws triangles with a depth buffer. WebGL would be faster, but remote desktops and headless browsers often lack it.

// `screen` holds x, y and depth for each vertex. `colorAt(triangle, a, b, c)` gives [r, g, b] for these weights.
function rasterize(image, screen, triangles, colorAt, showsEdges) {
  const { width, height, data } = image;
  const depths = new Float32Array(width * height).fill(-Infinity);
  for (let t = 0; t < triangles.length / 3; t++) {
    const i = 3 * triangles[3 * t], j = 3 * triangles[3 * t + 1], k = 3 * triangles[3 * t + 2];
    const x = screen[i], y = screen[i + 1], z = screen[i + 2];
    const ux = screen[j] - x, uy = screen[j + 1] - y, uz = screen[j + 2] - z;
    const vx = screen[k] - x, vy = screen[k + 1] - y, vz = screen[k + 2] - z;
    const nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, area = ux * vy - uy * vx;
    if (!area) continue;
    const light = 0.5 + (0.5 * Math.abs(0.25 * nx - 0.45 * ny + 0.857 * area)) / Math.hypot(nx, ny, area);
    // The weight of a corner at half a pixel from the opposite edge.
    const rim = 0.5 / Math.abs(area);
    const rimA = rim * Math.hypot(ux - vx, uy - vy), rimB = rim * Math.hypot(vx, vy), rimC = rim * Math.hypot(ux, uy);
    const left = Math.max(0, Math.ceil(x + Math.min(0, ux, vx))), right = Math.min(width - 1, x + Math.max(0, ux, vx));
    const top = Math.max(0, Math.ceil(y + Math.min(0, uy, vy))), bottom = Math.min(height - 1, y + Math.max(0, uy, vy));
    for (let row = top; row <= bottom; row++)
      for (let column = left; column <= right; column++) {
        const b = ((column - x) * vy - (row - y) * vx) / area, c = (ux * (row - y) - uy * (column - x)) / area;
        const a = 1 - b - c, pixel = row * width + column, depth = z + b * uz + c * vz;
        if (Math.min(a, b, c) < -1e-6 || depth <= depths[pixel]) continue;
        depths[pixel] = depth;
        const color = colorAt(t, a, b, c);
        const shade = showsEdges && (a < rimA || b < rimB || c < rimC) ? 0.55 * light : light;
        for (let channel = 0; channel < 3; channel++) data[4 * pixel + channel] = shade * color[channel];
        data[4 * pixel + 3] = 255;
      }
  }
}
