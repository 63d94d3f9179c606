// DV's difference images and offsets, from the columns of views/difference_images.py. pixel_figure.py prints the same.

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...present(children));
  return element;
}

// The drawings have y upwards, and SVG downwards.
const segment = (x1, y1, x2, y2, colour) => shape("line", { x1, y1: -y1, x2, y2: -y2, class: "stroke", style: `stroke: var(--${colour})` });
const cross = (x, y, xReach, yReach, colour) => [segment(x - xReach, y, x + xReach, y, colour), segment(x, y - yReach, x, y + yReach, colour)];
const saltire = (x, y, reach, colour) => [-reach, reach].map((rise) => segment(x - reach, y - rise, x + reach, y + rise, colour));
const ellipse = (x, y, rx, ry, colour) => shape("ellipse", { cx: x, cy: -y, rx, ry, class: "stroke", style: `stroke: var(--${colour})` });
const lettering = (x, y, size, text, colour = "soft") => shape("text", { x, y: -y, "font-size": size, style: `fill: var(--${colour})` }, text);

function sectorImages(row) {
  const stored = (name) => plotSeries(`plot_image_${name}`, row);
  const group = (name, width) => {
    const values = stored(name);
    return (index) => (values.slice(width * index, width * (index + 1)).includes(null) ? null : values.slice(width * index, width * (index + 1)));
  };
  const [size, target, source, north, offset] = [group("shapes", 2), group("target_pix", 4), group("source_pix", 4), group("north", 2), group("offsets_arcsec", 4)];
  const [difference, direct, quality] = ["difference", "out_of_transit", "quality"].map(stored);
  return stored("sectors").map((sector, index) => {
    const [rows, columns] = size(index);
    return {
      sector, rows, columns, difference: difference.splice(0, rows * columns), direct: direct.splice(0, rows * columns),
      target: target(index), source: source(index), north: north(index), offset: offset(index), quality: quality[index],
    };
  });
}

function showPixels(row, chosenSector) {
  const images = sectorImages(row);
  if (!images.length) return fill("pixels");
  const image = images.find(({ sector }) => sector === chosenSector) ?? [...images].sort((a, b) => (b.quality ?? -2) - (a.quality ?? -2))[0];
  const onchange = ({ target }) => (showPixels(row, Number(target.value)), byId("image-sector").focus());
  const chooser = images.length > 1 && make("select", { id: "image-sector", ariaLabel: "Sector of the images", onchange },
    images.map(({ sector, quality }) => make("option", { value: sector, selected: sector === image.sector }, `Sector ${sector}, quality ${fixed(quality, 2) || "unknown"}`)));
  const keys = [image.target && { label: "target", colour: "target" }, image.source && { label: "source, 3 sigma", colour: "source" }].filter(Boolean);
  const quality = image.quality === null ? "No star could be fitted to it." : `Quality ${fixed(image.quality, 2)}${image.quality < drawing.goodQuality ? ": it does not look like a star, so the source's place means little" : ""}.`;
  fill("pixels",
    captioned({ title: `Difference, sector ${image.sector}`, keys, notes: [`Bright where light is lost in transit. ${quality}`] }, imageDrawing(image, image.difference), chooser),
    captioned({ title: `Out of transit, sector ${image.sector}`, keys }, imageDrawing(image, image.direct)),
    offsetsFigure(row, images));
}

function imageDrawing({ rows, columns, target, source, north }, values) {
  const seen = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...seen), Math.max(...seen)];
  const cells = values.map((value, index) => value !== null && shape("rect",
    { x: (index % columns) - 0.5, y: -Math.floor(index / columns) - 0.5, width: 1, height: 1, fill: `hsl(0 0% ${8 + (90 * (value - low)) / (high - low || 1)}%)` },
    shape("title", {}, `${rounded(value)} electrons a cadence`)));
  const unit = Math.max(rows, columns) / 11;
  const [x, y] = [columns + 1.5 * unit, rows / 2];
  const compass = north && [["N", north[1], north[0]], ["E", north[0], -north[1]]].map(([letter, right, up]) =>
    [segment(x, y, x + right * unit, y + up * unit, "ink"), lettering(x + 1.5 * right * unit, y + 1.5 * up * unit, 0.7 * unit, letter, "ink")]);
  return shape("svg", { viewBox: `-0.5 ${0.5 - rows} ${columns + 4 * unit} ${rows}`, role: "img", "aria-label": "Pixels round the target" },
    cells, compass,
    segment(x - 0.5, 0.2, x + 0.5, 0.2, "ink"), lettering(x, 0.2 + 0.6 * unit, 0.6 * unit, `${drawing.pixelArcsec}″`, "ink"),
    shape("g", { class: "target" }, target && saltire(target[1], target[0], 0.3, "target")),
    shape("g", { class: "source" }, source && [cross(source[1], source[0], 0.3, 0.3, "source"), ellipse(source[1], source[0], 3 * source[3], 3 * source[2], "source")]));
}

// As on the sky: north is up and east is left.
function offsetsFigure(row, images) {
  const mean = plotSeries("plot_image_mean_offset_arcsec", row);
  const hasMean = mean.length > 0 && !mean.includes(null);
  const measured = images.filter(({ offset }) => offset);
  if (!hasMean && !measured.length) return null;
  const extent = ([east, north, eastError, northError], sigmas) => Math.max(Math.abs(east) + sigmas * eastError, Math.abs(north) + sigmas * northError);
  const reach = 1.1 * Math.max(drawing.minOffsetReachArcsec, hasMean ? extent(mean, 3) : 0, ...measured.map(({ offset }) => extent(offset, 1)));
  const tick = Number((0.7 * reach).toPrecision(1));
  const colourOf = ({ quality }) => (quality >= drawing.goodQuality ? "blue" : "grey");
  const keys = [{ label: "target", colour: "target" }, ...[...new Set(measured.map(colourOf))].map((colour) => ({ label: colour === "blue" ? "sector" : "poor image", colour })),
    hasMean && { label: "mean, 3 sigma", colour: "source" }];
  const plot = shape("svg", { viewBox: [-1.25, -1.15, 2.5, 2.3].map((edge) => edge * reach).join(" "), role: "img", "aria-label": "Offsets from the target" },
    cross(0, 0, reach, reach, "line"), ellipse(0, 0, tick, tick, "line"),
    lettering(0.8 * tick, 0.85 * tick, reach / 9, `${tick}″`), lettering(0, 1.07 * reach, reach / 9, "N"), lettering(-1.1 * reach, 0, reach / 9, "E"),
    measured.map((image) => shape("g", { class: "offset" }, shape("title", {}, `Sector ${image.sector}`), cross(-image.offset[0], ...image.offset.slice(1), colourOf(image)))),
    hasMean && shape("g", { class: "mean" }, cross(-mean[0], ...mean.slice(1), "source"), ellipse(-mean[0], mean[1], 3 * mean[2], 3 * mean[3], "source")),
    saltire(0, 0, reach / 20, "target"));
  const notes = present(drawing.offsetNotes.map((note) => filledIn(note, plotValues(row))));
  return captioned({ title: "Offsets of the source", keys: keys.filter(Boolean), notes }, plot);
}
