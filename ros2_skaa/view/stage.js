// The skeletons in 3D, from a camera that circles the chosen person.

const SIDE_COLOURS = { left: "#6cb6ff", right: "#ff9d6c" };
const GRID_REACH = 3; // metres
const NEAREST = 0.3; // metres from the camera

const jointNamed = (joints, name) => joints[data.joints.indexOf(name)];

class Stage {
  #canvas;
  #yaw = null;
  #pitch = 0.25;
  #distance = 4.5;
  #target = null;
  #floor = 0;

  constructor(canvas, redraw) {
    this.#canvas = canvas;
    onDrag(canvas, (event) => {
      this.#yaw -= event.movementX / 150;
      this.#pitch = clamp(this.#pitch + event.movementY / 150, -1.5, 1.5);
      redraw();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#distance = clamp(this.#distance * 1.15 ** Math.sign(event.deltaY), 1.5, 40);
      redraw();
    });
  }

  draw(time, chosen) {
    const { pen, width, height } = cleared(this.#canvas);
    const inView = people
      .map((person) => ({ person, joints: person.jointsAt(time) }))
      .filter(({ joints }) => joints.some(Boolean));
    if (!inView.length) {
      pen.fillStyle = "#9aa3b2";
      pen.fillText("Nobody is in view", width / 2 - 50, height / 2);
      return;
    }
    this.#follow((inView.find(({ person }) => person === chosen) ?? inView[0]).joints);
    const project = this.#projection(width, height);
    const line = (from, to) => {
      const [a, b] = [from, to].map((point) => point && project(point));
      if (!a || !b) return;
      pen.beginPath();
      pen.moveTo(...a);
      pen.lineTo(...b);
      pen.stroke();
    };
    this.#drawFloor(pen, line);
    pen.lineCap = "round";
    pen.lineWidth = 4;
    for (const { person, joints } of inView) {
      pen.globalAlpha = person === chosen ? 1 : 0.55;
      for (const [parent, child] of data.bones) {
        pen.strokeStyle = SIDE_COLOURS[data.joints[child].split("_")[0]] ?? "#dfe3ea";
        line(joints[parent], joints[child]);
      }
      const top = project(jointNamed(joints, "head") ?? joints.find(Boolean));
      if (!top) continue;
      const action = person.computed.find((span) => span.start <= time && time < span.end)?.action;
      pen.fillStyle = action ? colourOf(action) : "#dfe3ea";
      pen.beginPath();
      pen.arc(...top, 7, 0, 2 * Math.PI);
      pen.fill();
      pen.fillText(action ? `${person.id}: ${action}` : person.id, top[0] + 12, top[1] - 10);
    }
    pen.globalAlpha = 1;
    Object.entries(SIDE_COLOURS).forEach(([side, colour], row) => {
      pen.fillStyle = colour;
      pen.fillText(side, 12, 16 + 16 * row);
    });
  }

  // The camera moves only when the person would leave the picture, so that their own moves show.
  #follow(joints) {
    const seen = joints.filter(Boolean);
    const centre = [0, 1, 2].map((axis) => seen.reduce((sum, p) => sum + p[axis], 0) / seen.length);
    if (!this.#target || Math.hypot(...centre.map((at, axis) => at - this.#target[axis])) > 1.5) {
      this.#target = centre;
      this.#floor = Math.min(centre[2] - 0.9, ...seen.map((point) => point[2]));
    }
    this.#target = this.#target.map((at, axis) => clamp(at, centre[axis] - 0.6, centre[axis] + 0.6));
    const [left, right] = ["left_shoulder", "right_shoulder"].map((name) => jointNamed(joints, name));
    if (left && right) this.#yaw ??= Math.atan2(left[1] - right[1], left[0] - right[0]) - 1.1;
  }

  #projection(width, height) {
    const [cosYaw, sinYaw] = [Math.cos(this.#yaw), Math.sin(this.#yaw)];
    const [cosPitch, sinPitch] = [Math.cos(this.#pitch), Math.sin(this.#pitch)];
    return (point) => {
      const [x, y, z] = point.map((at, axis) => at - this.#target[axis]);
      const [toward, right] = [x * cosYaw + y * sinYaw, y * cosYaw - x * sinYaw];
      const depth = this.#distance - toward * cosPitch - z * sinPitch;
      if (depth < NEAREST) return null;
      const scale = (1.6 * Math.min(width, height)) / depth;
      return [width / 2 + right * scale, height / 2 - (z * cosPitch - toward * sinPitch) * scale];
    };
  }

  #drawFloor(pen, line) {
    const [x, y] = this.#target.map(Math.round);
    pen.strokeStyle = "#2c323d";
    pen.lineWidth = 1;
    for (let across = -GRID_REACH; across <= GRID_REACH; across++) {
      for (let along = -GRID_REACH; along < GRID_REACH; along++) {
        line([x + across, y + along, this.#floor], [x + across, y + along + 1, this.#floor]);
        line([x + along, y + across, this.#floor], [x + along + 1, y + across, this.#floor]);
      }
    }
  }
}
