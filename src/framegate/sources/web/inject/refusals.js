// What would look different to a viewer, with no error from the browser. Each ends the render.

function watchForRefusals(clock, content, canvases) {
  const refreshes = new WeakMap();
  let drawnBeforeWebGpu = null;

  addEventListener(
    "securitypolicyviolation",
    ({ blockedURI, effectiveDirective, disposition }) => {
      // Libraries try out eval and do without it. Where one cannot, it throws.
      if (disposition !== "enforce" || /eval$|^trusted-types/.test(blockedURI)) return;
      const what = blockedURI === "inline" ? "inline code" : blockedURI;
      fail(
        `its Content Security Policy blocks ${what} (${effectiveDirective}), for viewers too. ` +
          "Allow it in the policy, or remove it from the page.",
      );
    },
    true,
  );

  if (window.GPU) {
    hookMethod(GPU.prototype, "requestAdapter", (request, options) => {
      drawnBeforeWebGpu ??= canvases.count();
      return request(options);
    });
  }

  return {
    check() {
      if (canvases.count() === drawnBeforeWebGpu || canvases.usesWebGpu()) {
        fail(
          "it draws with WebGPU, which Chromium cannot show without a graphics card. " +
            "Make it fall back to WebGL or a 2D canvas when requestAdapter() gives null.",
        );
      }
      if (content.all("marquee").some((each) => each.checkVisibility())) {
        fail("a <marquee> cannot follow framegate's clock. Use a CSS animation instead.");
      }
      if (content.all('svg :is([begin*=".repeat("], [end*=".repeat("])').length) {
        fail("SMIL's repeat(n) cannot follow framegate's clock. Give the time in seconds instead.");
      }
      for (const meta of content.all("meta[http-equiv=refresh i]")) {
        const delay = parseInt(meta.content) * 1000;
        if (!refreshes.has(meta)) refreshes.set(meta, clock.now + delay);
        if (delay && clock.now >= refreshes.get(meta)) {
          fail('<meta http-equiv="refresh"> cannot follow framegate\'s clock. Use setTimeout.');
        }
      }
    },
  };
}

const PICTURE_STYLES = [
  "backgroundImage",
  "borderImageSource",
  "content",
  "listStyleImage",
  "maskImage",
];

/** Return the first of `addresses` that is in view and clear of every `ignored` box. */
function pictureInView(content, addresses, ignored) {
  const meets = ({ left, top, right, bottom }, [x, y, width, height]) =>
    left < x + width && right > x && top < y + height && bottom > y;
  for (const element of content.all("*")) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const box = element.getBoundingClientRect();
    const fillsView = element === document.documentElement || element === document.body;
    if (!fillsView && !meets(box, [0, 0, innerWidth, innerHeight])) continue;
    if (ignored.some((region) => fillsView || meets(box, region))) continue;
    const styles = [null, "::before", "::after"].map((part) => getComputedStyle(element, part));
    const link =
      element instanceof SVGImageElement && URL.parse(element.href.baseVal, element.baseURI);
    const used = [
      element.currentSrc,
      link,
      ...styles.flatMap((style) => PICTURE_STYLES.map((name) => style[name])),
    ].join();
    const found =
      addresses.find((address) => used.includes(address)) ??
      element.contentDocument?.defaultView[CONTROL]?.pictureInView(addresses, []);
    if (found) return found;
  }
  return null;
}
