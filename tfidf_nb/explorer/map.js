// The document map: hover describes a point, a click opens it, and a drag selects a region.

const HIT_RADIUS_PIXELS = 8;
const DRAG_THRESHOLD_PIXELS = 5;
const HOVER_DELAY_MS = 60;
const MAP_MARGIN = 14;
const LABEL_GAP = 2;
const MAX_COORDINATE = 65535;

const findCanvas = (event) => event.target.closest(".tn-map canvas");
const isOverlapping = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function createBox(x, y, halfWidth, halfHeight) {
  return { left: x - halfWidth, top: y - halfHeight, right: x + halfWidth, bottom: y + halfHeight };
}

/** Attach the map's pointer listeners to `el`, and return the function that draws the map. */
export function attachMap(model, el, sendMessage) {
  let coordinates = new Float32Array();
  let frame = null;
  let dragStart = null;
  let hoveredPoint = -1;
  let timer = 0;
  const queryMap = (selector) => el.querySelector(`.tn-map ${selector}`);
  const toScreen = (x, y) => [frame.left + x * frame.width, frame.top + (1 - y) * frame.height];
  const toMap = (x, y) => [(x - frame.left) / frame.width, 1 - (y - frame.top) / frame.height];

  function drawMap() {
    const canvas = queryMap("canvas");
    if (!canvas?.clientWidth) return;
    const { clientWidth: width, clientHeight: height } = canvas;
    const [points, colors, highlights] = ["points", "colors", "highlights"].map((key) =>
      model.get(key),
    );
    const palette = JSON.parse(canvas.dataset.palette);
    // The gray of "(other)" would not stand out from the points that are not highlighted.
    if (highlights.byteLength) palette[palette.length - 1] = getComputedStyle(canvas).color;
    const pointCount = colors.byteLength;
    frame = {
      left: MAP_MARGIN,
      top: MAP_MARGIN,
      width: width - 2 * MAP_MARGIN,
      height: height - 2 * MAP_MARGIN,
    };
    coordinates = new Float32Array(2 * pointCount);
    const readCoordinate = (index) => points.getUint16(2 * index, true) / MAX_COORDINATE;
    for (let i = 0; i < pointCount; i++)
      coordinates.set(toScreen(readCoordinate(2 * i), readCoordinate(2 * i + 1)), 2 * i);

    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    const radius = Number(canvas.dataset.radius);
    for (const isHighlighted of [false, true]) {
      context.globalAlpha = isHighlighted ? 0.8 : 0.18;
      for (let i = 0; i < pointCount; i++) {
        if ((!highlights.byteLength || highlights.getUint8(i) > 0) !== isHighlighted) continue;
        context.fillStyle = isHighlighted ? palette[colors.getUint8(i)] : "gray";
        context.beginPath();
        context.arc(coordinates[2 * i], coordinates[2 * i + 1], radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
    positionLabels(radius);
  }

  /** Position each group's label beside its anchor without overlaps; hide any that do not fit. */
  function positionLabels(radius) {
    const labels = [...el.querySelectorAll(".tn-map .tn-map-label")];
    const anchors = labels.map(({ dataset }) => toScreen(Number(dataset.x), Number(dataset.y)));
    const occupied = anchors.map(([x, y]) => createBox(x, y, radius, radius));
    labels.forEach((label, index) => {
      const candidates = getLabelBoxes(label, ...anchors[index], radius + LABEL_GAP).filter(
        (box) => isOnMap(box) && !occupied.some((other) => isOverlapping(box, other)),
      );
      label.style.visibility = candidates.length ? "visible" : "hidden";
      if (!candidates.length) return;
      const best = candidates.find((box) => !coversPoint(box, radius)) ?? candidates[0];
      moveWithinMap(label, best.left, best.top);
      occupied.push(best);
    });
  }

  /** Return the candidate boxes for `label`: above, below, right and left of (x, y). */
  function getLabelBoxes(label, x, y, gap) {
    const [halfWidth, halfHeight] = [label.offsetWidth / 2, label.offsetHeight / 2];
    const centerX = Math.max(halfWidth, Math.min(x, queryMap("canvas").clientWidth - halfWidth));
    return [
      [centerX, y - gap - halfHeight],
      [centerX, y + gap + halfHeight],
      [x + gap + halfWidth, y],
      [x - gap - halfWidth, y],
    ].map((center) => createBox(...center, halfWidth, halfHeight));
  }

  function isOnMap({ left, top, right, bottom }) {
    const { clientWidth, clientHeight } = queryMap("canvas");
    return left >= 0 && top >= 0 && right <= clientWidth && bottom <= clientHeight;
  }

  function coversPoint(box, radius) {
    for (let i = 0; i < coordinates.length; i += 2) {
      if (isOverlapping(box, createBox(coordinates[i], coordinates[i + 1], radius, radius)))
        return true;
    }
    return false;
  }

  function moveWithinMap(element, x, y) {
    const { clientWidth, clientHeight } = queryMap("canvas");
    element.style.left = `${Math.max(0, Math.min(x, clientWidth - element.offsetWidth))}px`;
    element.style.top = `${Math.max(0, Math.min(y, clientHeight - element.offsetHeight))}px`;
  }

  function findNearestPoint(x, y) {
    let [best, minDistance] = [-1, HIT_RADIUS_PIXELS ** 2];
    for (let i = 0; 2 * i < coordinates.length; i++) {
      const distance = (coordinates[2 * i] - x) ** 2 + (coordinates[2 * i + 1] - y) ** 2;
      if (distance < minDistance) [best, minDistance] = [i, distance];
    }
    return best;
  }

  function setHoveredPoint(point) {
    if (point === hoveredPoint) return;
    hoveredPoint = point;
    clearTimeout(timer);
    const [ring, tooltip] = [queryMap(".tn-ring"), queryMap(".tn-tooltip")];
    if (!ring) return;
    ring.hidden = point < 0;
    tooltip.hidden = true;
    if (point < 0) return;
    const [x, y] = coordinates.subarray(2 * point, 2 * point + 2);
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    const showTooltip = async () => {
      const html = await sendMessage(
        ["describe_point", queryMap("canvas")?.dataset.map, point],
        true,
      );
      if (point !== hoveredPoint || !html || !tooltip.isConnected) return;
      tooltip.innerHTML = html;
      tooltip.hidden = false;
      const above = y > frame.height / 2;
      moveWithinMap(
        tooltip,
        x - tooltip.offsetWidth / 2,
        above ? y - tooltip.offsetHeight - 12 : y + 12,
      );
    };
    timer = setTimeout(showTooltip, HOVER_DELAY_MS);
  }

  const isDrag = ({ offsetX, offsetY }) =>
    Math.hypot(offsetX - dragStart.x, offsetY - dragStart.y) > DRAG_THRESHOLD_PIXELS;

  el.addEventListener("pointerdown", (event) => {
    const canvas = findCanvas(event);
    if (!canvas || event.button) return;
    canvas.setPointerCapture(event.pointerId);
    dragStart = { x: event.offsetX, y: event.offsetY, map: canvas.dataset.map };
  });
  el.addEventListener("pointermove", (event) => {
    const { offsetX: x, offsetY: y } = event;
    if (!findCanvas(event)) return;
    if (!dragStart) return setHoveredPoint(findNearestPoint(x, y));
    if (!isDrag(event)) return;
    setHoveredPoint(-1);
    const box = queryMap(".tn-region");
    box.hidden = false;
    Object.assign(box.style, {
      left: `${Math.min(x, dragStart.x)}px`,
      top: `${Math.min(y, dragStart.y)}px`,
      width: `${Math.abs(x - dragStart.x)}px`,
      height: `${Math.abs(y - dragStart.y)}px`,
    });
  });
  el.addEventListener("pointerup", (event) => {
    if (!dragStart || !findCanvas(event)) return;
    const { offsetX: x, offsetY: y } = event;
    const point = findNearestPoint(x, y);
    if (isDrag(event))
      sendMessage([
        "select_region",
        dragStart.map,
        [...toMap(dragStart.x, dragStart.y), ...toMap(x, y)],
      ]);
    else sendMessage(point < 0 ? ["clear_selection"] : ["open_point", dragStart.map, point]);
  });
  el.addEventListener("lostpointercapture", () => {
    dragStart = null;
    queryMap(".tn-region")?.setAttribute("hidden", "");
  });
  el.addEventListener("pointerout", (event) => findCanvas(event) && setHoveredPoint(-1));
  return drawMap;
}
