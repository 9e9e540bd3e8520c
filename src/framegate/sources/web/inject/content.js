// The document's trees, and the images and fonts that they need.

function watchContent() {
  const roots = new Set();
  const decoded = new WeakMap();
  let changed = true;
  const observer = new MutationObserver(() => (changed = true));

  function addRoot(root) {
    roots.add(root);
    observer.observe(root, {
      subtree: true,
      childList: true,
      attributes: true,
      characterData: true,
    });
    return root;
  }

  function decode(image) {
    const address = image.src + image.srcset;
    if (!address || decoded.get(image) === address) return;
    decoded.set(image, address);
    if (image.loading === "lazy") image.loading = "eager";
    image.decode().catch(() => {
      // Libraries try out formats with data: addresses, and expect some to fail.
      const broken = image.complete && !image.naturalWidth && /^http/.test(image.currentSrc);
      if (broken) fail(`the image ${image.currentSrc} cannot be decoded`);
    });
  }

  addRoot(document);
  hookMethod(Element.prototype, "attachShadow", (attach, options) => addRoot(attach(options)));
  const source = hookProperty(HTMLImageElement.prototype, "src", {
    set(address) {
      source.set.call(this, address);
      decode(this);
    },
  });
  addEventListener(
    "error",
    ({ target }) =>
      target instanceof HTMLScriptElement && fail(`cannot run ${target.src || "a module"}`),
    true,
  );

  const content = {
    roots,
    all: (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]),

    /** Start to load what is not loaded yet; say whether the document changed since last time. */
    load() {
      // A font that only a canvas uses would otherwise load after the frame that needs it.
      // One that names a local font may fail harmlessly; a failed download is seen from outside.
      for (const font of document.fonts) {
        if (font.status === "unloaded" || font.status === "loading") font.load().catch(() => {});
      }
      if (!changed) return false;
      changed = false;
      for (const root of roots) {
        for (const { shadowRoot } of root.querySelectorAll("*"))
          if (shadowRoot) addRoot(shadowRoot);
      }
      content.all("img").forEach(decode);
      return true;
    },
  };
  return content;
}
