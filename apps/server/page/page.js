import { allowDrawing, allowEditing, carried, place } from "./boxes.js";
import { Density } from "./density.js";
import { call, csv, download, request } from "./server.js";

const ASPECTS = ["1:1", "4:5", "9:16", "16:9"];
const $ = (selector, within = document) => within.querySelector(selector);
const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
const stem = (draft) => draft.file.name.replace(/\.[^.]*$/, "");
const letter = (draft) => "AB"[drafts.indexOf(draft)];

// Text is only ever added as text.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

let drafts = []; // At most two: { file, card, width, height, density, spots, crops }
let regions = []; // { name, boxes }, with a box for each draft.

// One task at a time, so that a slow answer never lands on top of a newer one.
let queue = Promise.resolve();
function attempt(doing, task) {
  const status = $("#status");
  queue = queue.then(async () => {
    Object.assign(status, { textContent: doing, className: "" });
    try {
      await task();
      status.textContent = "";
    } catch (error) {
      Object.assign(status, { textContent: error.message, className: "error" });
    }
  });
}

const ask = (command, draft, ...options) => call(command, draft.file, [["model", $("#model").value], ...options]);

async function findCrops(draft) {
  const shapes = ASPECTS.map((aspect) => ["aspect", aspect]);
  draft.crops = (await (await ask("crop", draft, ["zoom", $("#zoom").checked], ...shapes)).json()).crops;
}

async function predict(draft) {
  const [found, grid] = await Promise.all([
    ask("regions", draft).then((answer) => answer.json()),
    ask("predict", draft, ["write", "grid"]).then((answer) => answer.arrayBuffer()),
    findCrops(draft),
  ]);
  const { width, height } = found;
  Object.assign(draft, { width, height, spots: found.regions.slice(0, 5), density: new Density(grid, width, height) });
}

async function open(file) {
  const draft = { file, card: document.importNode($("#draft").content.firstElementChild, true) };
  const [preview] = await Promise.all([ask("predict", draft, ["write", "preview"]), predict(draft)]);
  const picture = Object.assign($("img", draft.card), { src: URL.createObjectURL(await preview.blob()), alt: file.name });
  await picture.decode();
  $(".name", draft.card).textContent = file.name;
  $(".stage", draft.card).style.setProperty("--aspect", draft.width / draft.height);
  $(".close", draft.card).onclick = () => close(draft);
  $(".save-view", draft.card).onclick = () => saveView(draft);
  $(".save-report", draft.card).onclick = () => attempt("Writing the report…", () => saveReport(draft));
  listenForDrawing(draft);

  if (drafts.length === 2) close(drafts[1]);
  for (const { boxes } of regions) boxes.set(draft, carried(boxes.get(drafts[0]), drafts[0], draft));
  drafts.push(draft);
  $("#drafts").append(draft.card);
  showAll();
}

function openAll(files) {
  const two = [...files].slice(0, 2);
  if (two.length === 0) return;
  attempt("Predicting…", async () => {
    await open(two[0]);
    if (two.length === 1) return;
    if (drafts.length === 2) close(drafts[0]);
    await open(two[1]);
  });
}

function close(draft) {
  URL.revokeObjectURL($("img", draft.card).src);
  draft.card.remove();
  drafts = drafts.filter((other) => other !== draft);
  for (const { boxes } of regions) boxes.delete(draft);
  if (drafts.length === 0) regions = [];
  showAll();
}

// Regions

function freeName(wanted, own) {
  let name = wanted;
  for (let n = 2; regions.some((region) => region !== own && region.name === name); n++) name = `${wanted} ${n}`;
  return name;
}

function addRegion(draft, box) {
  const region = { name: freeName("Region"), boxes: new Map(drafts.map((each) => [each, carried(box, draft, each)])) };
  regions.push(region);
  showRegions();
  return region;
}

function removeRegion(region) {
  regions = regions.filter((other) => other !== region);
  showRegions();
  $("#add-region").focus();
}

function askForName(region) {
  region.input.focus({ preventScroll: true });
  region.input.select();
}

function listenForDrawing(draft) {
  let drawn = null;
  const draw = (box) => {
    drawn ??= addRegion(draft, box);
    for (const each of drafts) drawn.boxes.set(each, carried(box, draft, each));
    drawn.refresh();
  };
  allowDrawing($(".stage", draft.card), draft, draw, () => {
    if (drawn) askForName(drawn);
    drawn = null;
  });
}

function shareOf({ attention, lift }) {
  const bar = make("div", { className: "bar" });
  bar.style.setProperty("--share", `${100 * attention}%`);
  return [make("b", {}, percent(attention)), " ", make("small", {}, `${lift.toFixed(1)}×`), bar];
}

function regionRow(region) {
  const updates = [];
  const cells = drafts.map((draft) => {
    const [cell, tag] = [make("td"), make("span", { className: "tag" })];
    const frame = make("div", { className: "box", role: "group" }, tag, make("span", { className: "corner" }));
    $(".boxes", draft.card).append(frame);
    allowEditing(frame, $(".stage", draft.card), draft, {
      get: () => region.boxes.get(draft),
      set(box) {
        region.boxes.set(draft, box);
        region.refresh();
      },
      remove: () => removeRegion(region),
    });
    updates.push(() => {
      const share = draft.density.measure(region.boxes.get(draft));
      place(frame, region.boxes.get(draft), draft);
      frame.ariaLabel = tag.textContent = `${region.name} ${percent(share.attention)}`;
      cell.replaceChildren(...shareOf(share));
    });
    return cell;
  });
  region.refresh = () => updates.forEach((update) => update());
  region.refresh();
  region.input = make("input", { value: region.name, ariaLabel: "Name of the region" });
  region.input.oninput = () => {
    region.name = freeName(region.input.value.trim() || "Region", region);
    region.refresh();
  };
  region.input.onchange = () => (region.input.value = region.name);
  const remove = make("button", { ariaLabel: "Remove the region", onclick: () => removeRegion(region) }, "×");
  return make("tr", {}, make("th", { scope: "row" }, region.input), ...cells, make("td", {}, remove));
}

function spotRows() {
  for (const draft of drafts) {
    draft.spots.forEach((spot, i) => {
      const frame = make("div", { className: "box spot" }, make("span", { className: "tag" }, `${i + 1} · ${percent(spot.attention)}`));
      place(frame, spot, draft);
      $(".boxes", draft.card).append(frame);
    });
  }
  return Array.from({ length: Math.max(0, ...drafts.map(({ spots }) => spots.length)) }, (_, i) => {
    const cells = drafts.map(({ spots }) => make("td", {}, ...(spots[i] ? shareOf(spots[i]) : [])));
    return make("tr", {}, make("th", { scope: "row" }, `Spot ${i + 1}`), ...cells, make("td"));
  });
}

function showRegions() {
  for (const { card } of drafts) $(".boxes", card).replaceChildren();
  const named = regions.length > 0;
  const heads = drafts.map((draft) => make("th", { scope: "col" }, drafts.length > 1 ? `Draft ${letter(draft)}` : "Share and lift"));
  $("#regions").replaceChildren(
    make("thead", {}, make("tr", {}, make("td"), ...heads, make("td"))),
    make("tbody", {}, ...(named ? regions.map(regionRow) : spotRows())),
  );
  $("#regions-title").textContent = named ? "Regions" : "Hot spots";
  $("#regions-hint").textContent = named
    ? "A lift of 1× is what a box's size alone would get. Drag a box, or focus it: arrows move it, and with Shift they resize it."
    : "Ranked by share, which is not the order of viewing. Drag on the picture to measure a region of your own.";
}

// Views and crops

function showView() {
  for (const { card, density } of drafts) {
    density.paint($("canvas", card), $("#views :checked").value);
    $("canvas", card).style.opacity = $("#opacity").value / 100;
  }
}

function cropButton(draft, crop, aspect) {
  const picture = $("img", draft.card);
  const scale = picture.naturalWidth / draft.width;
  const canvas = make("canvas", { width: Math.round((160 * crop.width) / crop.height), height: 160 });
  const pen = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  pen.drawImage(picture, ...[crop.x, crop.y, crop.width, crop.height].map((v) => v * scale), 0, 0, canvas.width, canvas.height);
  const save = async () => {
    const file = await (await ask("crop", draft, ["aspect", aspect], ["zoom", $("#zoom").checked], ["write", "crop"])).blob();
    download(file, `${stem(draft)}-${aspect.replace(":", "x")}.${file.type.split("/")[1].replace("jpeg", "jpg")}`);
  };
  const title = `Download the ${aspect} crop of ${draft.file.name}`;
  return make("button", { title, onclick: () => attempt("Cropping…", save) }, canvas, make("b", {}, aspect), ` ${percent(crop.attention)}`);
}

function showCrops() {
  const row = (draft) => make("div", { className: "crops" }, ...draft.crops.map((crop, i) => cropButton(draft, crop, ASPECTS[i])));
  $("#crops").replaceChildren(...drafts.map(row));
}

function showAll() {
  document.body.classList.toggle("loaded", drafts.length > 0);
  for (const draft of drafts) $(".letter", draft.card).textContent = letter(draft);
  $("#compare").textContent = drafts.length > 1 ? "Replace draft B" : "Compare with another draft";
  showView();
  showRegions();
  showCrops();
}

// Downloads

function saveView(draft) {
  const picture = $("img", draft.card);
  const canvas = make("canvas", { width: picture.naturalWidth, height: picture.naturalHeight });
  const pen = canvas.getContext("2d");
  pen.drawImage(picture, 0, 0);
  Object.assign(pen, { globalAlpha: $("#opacity").value / 100, imageSmoothingQuality: "high" });
  pen.drawImage($("canvas", draft.card), 0, 0, canvas.width, canvas.height);
  canvas.toBlob((file) => download(file, `${stem(draft)}-${$("#views :checked").value}.png`));
}

const boxesOf = (draft) => regions.map(({ name, boxes }) => ({ name, ...boxes.get(draft) }));

async function saveReport(draft) {
  const boxes = boxesOf(draft).map(({ name, x, y, width, height }) => ["region", `${name}=${[x, y, width, height]}`]);
  download(await (await ask("regions", draft, ["write", "report"], ...boxes)).blob(), `${stem(draft)}-report.html`);
}

// `fovea regions --regions` reads this file.
function saveTable() {
  const rows = drafts.flatMap((draft) =>
    (regions.length > 0 ? boxesOf(draft) : draft.spots).map((box) => {
      const { attention, lift } = draft.density.measure(box);
      return [draft.file.name, box.name, box.x, box.y, box.width, box.height, +attention.toFixed(4), +lift.toFixed(2)];
    }),
  );
  download(csv([["image", "name", "x", "y", "width", "height", "attention", "lift"], ...rows]), "regions.csv");
}

// Controls

$("#choose").onclick = $("#compare").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => {
  openAll(target.files);
  target.value = "";
};
$("#example").onclick = () => attempt("Predicting…", async () => open(new File([await (await fetch("astronaut.jpg")).blob()], "astronaut.jpg")));
$("#views").onchange = $("#opacity").oninput = showView;
$("#save-table").onclick = saveTable;
$("#add-region").onclick = () => {
  const { width, height } = drafts[0];
  askForName(addRegion(drafts[0], { x: width / 3, y: Math.min(width, height) / 3, width: width / 3, height: Math.min(width, height) / 3 }));
};
$("#zoom").onchange = () => attempt("Cropping…", () => Promise.all(drafts.map(findCrops)).then(showCrops));
$("#model").onchange = () => attempt("Predicting…", () => Promise.all(drafts.map(predict)).then(showAll));
document.addEventListener("paste", (event) => openAll(event.clipboardData.files));
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  openAll(event.dataTransfer.files);
};

attempt("", async () => {
  for (const { name, description, ready } of await (await request("v1/models")).json()) {
    const label = ready ? name || "your model" : `${name} (not downloaded)`;
    if (ready || name === "best") $("#model").append(make("option", { value: name, title: description, disabled: !ready }, label));
  }
});
