// The video beside the page, with the skeletons over it; and playing, which keeps to its clock.

const CLOSE_UP = 3; // as in page.css

class Picture {
  #video = element("video");
  #start = null; // the video's time at its first frame, which need not be 0; null until it loads
  #sought = null;

  constructor(redraw) {
    if (!data.video) return;
    const video = this.#video;
    element("picture").hidden = element("overlay-switch").hidden = false;
    video.addEventListener("loadeddata", () => {
      this.#start ??= video.currentTime;
      redraw();
    });
    video.addEventListener("seeked", redraw);
    video.addEventListener("error", () => {
      const name = new URLSearchParams(`name=${data.video.url}`).get("name"); // decodes any bytes
      showText(element("no-video"), `No picture: ${name} is not there from this page's folder, or this browser cannot play it.`);
      [element("no-video").hidden, this.#start] = [false, null];
    });
    element("magnified").addEventListener("click", ({ currentTarget, offsetX, offsetY }) => {
      currentTarget.style.transformOrigin = `${offsetX}px ${offsetY}px`;
      currentTarget.classList.toggle("close");
      redraw();
    });
    video.src = data.video.url;
  }

  // The recording's time by the video; null where the video does not lead.
  get time() {
    const isRunning = this.#start !== null && !this.#video.paused && !this.#video.ended;
    return isRunning ? data.first + this.#video.currentTime - this.#start : null;
  }

  // `speed` is 0 while paused.
  follow(time, speed, hasJumped) {
    if (this.#start === null) return;
    const video = this.#video;
    const wanted = this.#start + frameAt(time) - data.first + data.video.lead;
    if (speed && wanted < video.duration) {
      if (hasJumped || (video.paused && !video.ended)) video.currentTime = wanted;
      if (video.paused && !video.ended) video.play().catch(() => {}); // a pause may overtake it
      [video.playbackRate, this.#sought] = [speed, null];
    } else {
      video.pause();
      // One seek at a time, or a drag would show no frame until it stopped.
      if (wanted !== this.#sought && !video.seeking) video.currentTime = this.#sought = wanted;
    }
  }

  draw(time, chosen) {
    if (!data.video) return;
    const closeness = element("magnified").classList.contains("close") ? CLOSE_UP : 1;
    const { pen, width, height } = cleared(element("overlay"), closeness);
    if (!element("show-overlay").checked) return;
    const size = [this.#video.videoWidth || 16, this.#video.videoHeight || 9];
    const scale = Math.min(width / size[0], height / size[1]);
    const place = (point) => point && [width, height].map((room, axis) => room / 2 + (point[axis] - 0.5) * size[axis] * scale);
    for (const person of people.filter((one) => one.isSeenBetween(time))) {
      const points = person.placesAt(time).map(place);
      drawBones(pen, points, (person === chosen ? 2.5 : 1.5) / Math.sqrt(closeness));
      drawName(pen, person, time, points);
    }
  }
}

class Player {
  #editor;
  #picture;
  #tick = null; // the browser's clock and the recording's at the last frame played; null if paused

  constructor(editor, picture) {
    [this.#editor, this.#picture] = [editor, picture];
  }

  get isPlaying() {
    return this.#tick !== null;
  }

  toggle() {
    if (this.isPlaying) return this.pause();
    if (this.#editor.time >= data.last) this.#editor.seek(data.first);
    this.#tick = { clock: performance.now(), time: null };
  }

  pause() {
    this.#tick = null;
  }

  advance() {
    const [editor, speed, clock] = [this.#editor, Number(element("speed").value), performance.now()];
    const hasJumped = editor.time !== this.#tick?.time;
    if (this.isPlaying) {
      if (!hasJumped) editor.seek(this.#picture.time ?? editor.time + ((clock - this.#tick.clock) / 1000) * speed);
      this.#tick = editor.time < data.last ? { clock, time: editor.time } : null;
    }
    this.#picture.follow(editor.time, this.isPlaying ? speed : 0, hasJumped);
  }
}
