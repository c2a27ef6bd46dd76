// Drawing, moving and resizing boxes on a picture, by pointer and by keyboard. Boxes are in its pixels.

const clamp = (value, least, most) => Math.round(Math.min(Math.max(value, least), most));

function moved(box, dx, dy, picture) {
  return { ...box, x: clamp(box.x + dx, 0, picture.width - box.width), y: clamp(box.y + dy, 0, picture.height - box.height) };
}

function resized(box, dx, dy, picture) {
  return { ...box, width: clamp(box.width + dx, 1, picture.width - box.x), height: clamp(box.height + dy, 1, picture.height - box.y) };
}

// The same part of another picture.
export function carried(box, from, to) {
  const [across, down] = [to.width / from.width, to.height / from.height];
  const corner = moved({ x: 0, y: 0, width: 1, height: 1 }, box.x * across, box.y * down, to);
  return resized(corner, box.width * across - 1, box.height * down - 1, to);
}

export function place(element, box, picture) {
  const { x, y, width, height } = box;
  Object.assign(element.style, {
    left: `${(100 * x) / picture.width}%`,
    top: `${(100 * y) / picture.height}%`,
    width: `${(100 * width) / picture.width}%`,
    height: `${(100 * height) / picture.height}%`,
  });
  // Where its label would leave the picture.
  element.classList.toggle("high", y < 0.05 * picture.width);
  element.classList.toggle("right", x > 0.75 * picture.width);
}

// Calls move(from, to) with points of the picture until the pointer lets go.
function follow(press, stage, picture, move, end) {
  const point = (event) => {
    const frame = stage.getBoundingClientRect();
    const scale = picture.width / frame.width;
    return { x: clamp((event.clientX - frame.left) * scale, 0, picture.width), y: clamp((event.clientY - frame.top) * scale, 0, picture.height) };
  };
  const from = point(press);
  stage.setPointerCapture(press.pointerId);
  stage.onpointermove = (event) => move(from, point(event));
  stage.onlostpointercapture = () => {
    stage.onpointermove = null;
    end?.();
  };
}

// `draw` gets the box as it grows, once it is more than a slip of the hand.
export function allowDrawing(stage, picture, draw, end) {
  stage.onpointerdown = (press) => {
    if (press.button !== 0 || press.target.closest(".box")) return;
    const least = (6 * picture.width) / stage.clientWidth;
    const grow = (from, to) => {
      const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
      if (Math.min(width, height) >= least) draw({ x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height });
    };
    follow(press, stage, picture, grow, end);
  };
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function allowEditing(element, stage, picture, { get, set, remove }) {
  element.tabIndex = 0;
  element.onpointerdown = (press) => {
    const change = press.target.matches(".corner") ? resized : moved;
    const start = get();
    follow(press, stage, picture, (from, to) => set(change(start, to.x - from.x, to.y - from.y, picture)));
  };
  element.onkeydown = (event) => {
    const step = Math.ceil(picture.width / 100);
    if (event.key in ARROWS) {
      const [dx, dy] = ARROWS[event.key];
      set((event.shiftKey ? resized : moved)(get(), dx * step, dy * step, picture));
    } else if (event.key === "Delete" || event.key === "Backspace") {
      remove();
    } else {
      return;
    }
    event.preventDefault();
  };
}
