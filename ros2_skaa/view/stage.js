// The skeletons in 3D, from a camera that circles everyone in view.

const GRID_REACH = 3; // metres
const NEAREST = 0.3; // metres from the camera
const FOCAL = 1.6; // in units of the canvas's shorter side
const FITTING_DISTANCE = Math.hypot(1, 2 * FOCAL); // in radii, at which a sphere fills the canvas
const HAND_INSET = 0.14; // metres from a hand's middle to its inset's edge

const jointNamed = (joints, name) => joints[data.joints.indexOf(name)];
const distanceBetween = (a, b) => Math.hypot(...a.map((at, axis) => at - b[axis]));

function middleOf(points) {
  return [0, 1, 2].map((axis) => {
    const values = points.map((point) => point[axis]);
    return (Math.min(...values) + Math.max(...values)) / 2;
  });
}

class Stage {
  #canvas = element("stage");
  #yaw = null;
  #pitch = 0.25;
  #zoom = 1;
  #centre = [0, 0, 0];
  #radius = 0;
  #floor = 0;

  constructor(redraw) {
    onDrag(this.#canvas, (event) => {
      this.#yaw -= event.movementX / 150;
      this.#pitch = clamp(this.#pitch + event.movementY / 150, -1.5, 1.5);
      redraw();
    });
    this.#canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom = clamp(this.#zoom * 1.15 ** Math.sign(event.deltaY), 0.3, 8);
      redraw();
    });
  }

  draw(time, chosen) {
    const { pen, width, height } = cleared(this.#canvas);
    const inView = people
      .filter((person) => person.isSeenBetween(time))
      .map((person) => ({ person, joints: person.jointsAt(time) }))
      .filter(({ joints }) => joints.some(Boolean));
    if (!inView.length) {
      pen.fillStyle = QUIET;
      pen.fillText("Nobody is in view", width / 2 - 50, height / 2);
      return;
    }
    this.#frame(inView);
    const distance = this.#zoom * FITTING_DISTANCE * this.#radius;
    const project = (point) => {
      if (!point) return null;
      const [right, up, toward] = this.#turned(point, this.#centre);
      const scale = (FOCAL * Math.min(width, height)) / (distance - toward);
      return distance - toward < NEAREST ? null : [width / 2 + right * scale, height / 2 - up * scale];
    };
    this.#drawFloor(pen, project);
    for (const { person, joints } of inView) {
      const points = joints.map(project);
      drawBones(pen, points, person === chosen ? 4 : 2);
      drawName(pen, person, time, points);
      if (person === chosen) this.#drawHands(pen, joints, width, height);
    }
  }

  // The camera moves only when someone would leave the picture, so that people's own moves show.
  #frame(inView) {
    const points = inView.flatMap(({ joints }) => joints.filter(Boolean));
    const reachFrom = (centre) => Math.max(...points.map((point) => distanceBetween(point, centre)));
    const middle = middleOf(points);
    const wanted = Math.max(1.2 * reachFrom(middle), 1.2);
    if (reachFrom(this.#centre) > this.#radius || wanted < 0.6 * this.#radius) {
      [this.#centre, this.#radius] = [middle, wanted];
      const hasFeet = inView.some(({ joints }) => jointNamed(joints, "left_ankle") ?? jointNamed(joints, "right_ankle"));
      this.#floor = Math.min(...points.map((point) => point[2]), hasFeet ? Infinity : middle[2] - 1.1);
    }
    const [left, right] = ["left_shoulder", "right_shoulder"].map((name) => jointNamed(inView[0].joints, name));
    if (left && right) this.#yaw ??= Math.atan2(left[1] - right[1], left[0] - right[0]) - 1.1;
  }

  // [right, up, toward the camera] from `origin`.
  #turned(point, origin) {
    const [x, y, z] = point.map((at, axis) => at - origin[axis]);
    const [cosYaw, sinYaw] = [Math.cos(this.#yaw), Math.sin(this.#yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.#pitch), Math.sin(this.#pitch)];
    const level = x * cosYaw + y * sinYaw;
    return [y * cosYaw - x * sinYaw, z * cosPitch - level * sinPitch, level * cosPitch + z * sinPitch];
  }

  // Each side's name in its colour, under a close view of that hand.
  #drawHands(pen, joints, width, height) {
    const half = Math.min(width, height) / 7;
    for (const [side, x] of [["right", half], ["left", width - half]]) {
      pen.fillStyle = SIDE_COLOURS[side];
      pen.fillText(side, x - 12, height - 10);
      const hand = joints.map((point, joint) => (joint >= BODY_JOINTS && data.joints[joint].startsWith(side) ? point : null));
      if (!hand.some(Boolean)) continue;
      const middle = middleOf(hand.filter(Boolean));
      const place = ([right, up]) => [x + (half * right) / HAND_INSET, height - 20 - half * (1 + up / HAND_INSET)];
      drawBones(pen, hand.map((point) => point && place(this.#turned(point, middle))), 4);
    }
  }

  #drawFloor(pen, project) {
    const [x, y] = this.#centre.map(Math.round);
    const corner = (dx, dy) => project([x + dx, y + dy, this.#floor]);
    Object.assign(pen, { strokeStyle: "#2c323d", lineWidth: 1 });
    for (let across = -GRID_REACH; across <= GRID_REACH; across++) {
      for (let along = -GRID_REACH; along < GRID_REACH; along++) {
        drawLine(pen, corner(across, along), corner(across, along + 1));
        drawLine(pen, corner(along, across), corner(along + 1, across));
      }
    }
  }
}
