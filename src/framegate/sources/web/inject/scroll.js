// Smooth scrolling. The browser is told to jump; each jump is undone and played on the clock.

// Chromium's own timing: it starts one 60 Hz frame late, and takes √pixels such frames.
const SCROLL_FRAME_MS = 1000 / 60;
const LONGEST_SCROLL_MS = 1500;

function controlScrolling(clock, events) {
  const { scrollTo } = Element.prototype;
  const glides = new Map();
  const scripted = new WeakSet();
  const stepped = new WeakSet();
  const positionOf = (box) => [box.scrollLeft, box.scrollTop];
  const jump = (box, [left, top]) => scrollTo.call(box, { left, top, behavior: "instant" });
  const styled = (box) => (box === document.scrollingElement ? document.documentElement : box);
  const isSmooth = (box, behavior = "auto") =>
    (behavior === "auto" ? getComputedStyle(styled(box)).scrollBehavior : behavior) === "smooth";

  function stop(box) {
    glides.get(box)?.end();
    glides.delete(box);
  }

  function glide(box, from, to) {
    const distance = Math.max(...to.map((end, axis) => Math.abs(end - from[axis])));
    const duration = Math.min(Math.sqrt(distance) * SCROLL_FRAME_MS, LONGEST_SCROLL_MS);
    const { promise, resolve } = Promise.withResolvers();
    glides.set(box, { from, to, start: clock.now + SCROLL_FRAME_MS, duration, end: resolve });
    stepped.add(box);
    hold(box, from);
    return promise;
  }

  /** Snapping would pull each step to a snap point, so it is off until the scroll stops. */
  function hold(box, position) {
    const [{ style }, state] = [styled(box), glides.get(box)];
    if (getComputedStyle(styled(box)).scrollSnapType !== "none") {
      const [own, end] = [style.scrollSnapType, state.end];
      style.setProperty("scroll-snap-type", "none", "important");
      state.end = () => end((style.scrollSnapType = own));
    }
    jump(box, position);
  }

  /** Call before something scrolls `boxes`, and call the result afterwards. */
  function observe(boxes, behavior) {
    const before = boxes.map(positionOf);
    return () =>
      boxes.flatMap((box, index) => {
        const after = positionOf(box);
        if (String(after) === String(before[index])) return [];
        scripted.add(box);
        stepped.delete(box);
        stop(box);
        return isSmooth(box, behavior) ? glide(box, before[index], after) : [];
      });
  }

  function smoothly(boxes, options, scroll) {
    const afterwards = observe(boxes, options?.behavior);
    const result = scroll();
    const ends = afterwards();
    return result && ends.length ? Promise.all(ends).then(() => result) : result;
  }

  /** A new scroll of a box replaces the one under way, even if it leads nowhere. */
  function direct(target, options, scroll) {
    const isViewport = target === window || target === document.documentElement;
    const box = isViewport ? document.scrollingElement : target;
    if (!box) return scroll();
    stop(box);
    stepped.delete(box);
    return smoothly([box], options, scroll);
  }

  for (const name of ["scroll", "scrollTo", "scrollBy"]) {
    hookMethod(window, name, (call, ...args) => direct(window, args[0], () => call(...args)));
    hookMethod(Element.prototype, name, function (call, ...args) {
      return direct(this, args[0], () => call(...args));
    });
  }
  for (const name of ["scrollLeft", "scrollTop"]) {
    const original = hookProperty(Element.prototype, name, {
      set(offset) {
        direct(this, null, () => original.set.call(this, offset));
      },
    });
  }
  for (const [{ prototype }, name] of [
    [Element, "scrollIntoView"],
    [Element, "scrollIntoViewIfNeeded"],
    [HTMLElement, "focus"],
  ]) {
    hookMethod(prototype, name, function (call, ...args) {
      return smoothly(boxesAround(this), args[0], () => call(...args));
    });
  }
  window.navigation?.addEventListener("navigate", ({ hashChange, destination }) => {
    const id = new URL(destination.url).hash.slice(1);
    if (hashChange) queueMicrotask(observe(boxesAround(document.getElementById(id))));
  });
  // To the browser, each step is a scroll that ends.
  addEventListener(
    "scrollend",
    (event) => {
      const box = event.target === document ? document.scrollingElement : event.target;
      if (event.isTrusted && stepped.has(box)) event.stopImmediatePropagation();
    },
    true,
  );

  return {
    /** A page that is opened at a #fragment scrolls there too. */
    begin() {
      const target = document.querySelector(":target");
      for (const box of target ? boxesAround(target) : []) {
        const position = positionOf(box);
        const moved = position.some(Boolean) && !scripted.has(box);
        if (moved && isSmooth(box)) glide(box, [0, 0], position);
      }
    },

    /** Move every scroll; say whether there was any. */
    move(now) {
      const any = glides.size > 0;
      for (const [box, { from, to, start, duration }] of glides) {
        const share = scrollEasing((now - start) / duration);
        const position = from.map((first, axis) => first + (to[axis] - first) * share);
        jump(box, position);
        if (now < start + duration) continue;
        stop(box);
        const isViewport = box === document.scrollingElement;
        const end = new Event("scrollend", { bubbles: isViewport });
        events.later(() => (isViewport ? document : box).dispatchEvent(end));
      }
      return any;
    },
  };
}

/** Return all that may scroll to bring `element` into view. */
function boxesAround(element) {
  const boxes = new Set([document.scrollingElement ?? document.documentElement]);
  for (let node = element; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
    if (node instanceof Element) boxes.add(node);
  }
  return [...boxes];
}

/** cubic-bezier(0.4, 0, 0, 1), by bisection. */
function scrollEasing(progress) {
  const curve = (s, first, second) => 3 * s * (1 - s) * (first * (1 - s) + second * s) + s ** 3;
  let [low, high] = [0, 1];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (curve(middle, 0.4, 0) < progress) low = middle;
    else high = middle;
  }
  return curve(low, 0, 1);
}
