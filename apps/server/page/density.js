// A prediction on the model's grid, which is stretched over a picture of `width` by `height`.

// The colours of fovea's overlays: a spiral through Oklab, from violet to yellow.
const PALETTE = (() => {
  const pen = new OffscreenCanvas(256, 1).getContext("2d");
  for (let i = 0; i < 256; i++) {
    const heat = i / 255;
    const chroma = 0.04 + 0.14 * Math.min(1, 2.5 * heat);
    pen.fillStyle = `oklch(${0.15 + 0.81 * heat} ${chroma} ${-95 + 205 * heat})`;
    pen.fillRect(i, 0, 1, 1);
  }
  return pen.getImageData(0, 0, 256, 1).data;
})();

export class Density {
  constructor(npy, width, height) {
    const start = 10 + new DataView(npy).getUint16(8, true);
    const header = new TextDecoder().decode(npy.slice(10, start));
    [this.rows, this.columns] = header.match(/\((\d+), *(\d+)/).slice(1).map(Number);
    this.cells = new Float32Array(npy.slice(start));
    this.peak = this.cells.reduce((a, b) => Math.max(a, b));
    Object.assign(this, { width, height });
  }

  // The share of attention in a box, and that over its share of the area.
  measure(box) {
    const covered = (start, length, pixels, count) => {
      const [from, to] = [start, start + length].map((edge) => (edge * count) / pixels);
      return Array.from({ length: count }, (_, i) => Math.max(0, Math.min(to, i + 1) - Math.max(from, i)));
    };
    const across = covered(box.x, box.width, this.width, this.columns);
    let attention = 0;
    covered(box.y, box.height, this.height, this.rows).forEach((down, y) => {
      for (let x = 0; down > 0 && x < this.columns; x++) {
        attention += down * across[x] * this.cells[y * this.columns + x];
      }
    });
    return { attention, lift: (attention * this.width * this.height) / (box.width * box.height) };
  }

  // One pixel a cell. The browser enlarges it.
  paint(canvas, view) {
    Object.assign(canvas, { width: this.columns, height: this.rows });
    if (view === "plain") return;
    const layer = new ImageData(this.columns, this.rows);
    this.cells.forEach((chance, i) => {
      // A density is so peaked that on a linear scale only its one hottest spot would show.
      const heat = Math.sqrt(chance / this.peak);
      if (view === "heat") {
        const colour = 4 * Math.round(255 * heat);
        layer.data.set(PALETTE.subarray(colour, colour + 3), 4 * i);
      }
      layer.data[4 * i + 3] = view === "heat" ? 85 + 120 * Math.min(1, 2 * heat) : 255 * (1 - Math.min(1, 2 * heat) ** 2);
    });
    canvas.getContext("2d").putImageData(layer, 0, 0);
  }
}
