// Work that takes real time. The clock waits for it, so that it takes none of the page's.

const MOST_MESSAGE_TURNS = 100; // a page may post messages to itself for ever

function trackPendingWork() {
  const pending = new Set();
  const queued = new Set();
  const nextTask = taskQueue();
  let messages = 0;
  let posted = false;

  /** The promise returned is a new one, so that a rejection that the page ignores is reported. */
  function track(promise) {
    const done = Promise.allSettled([promise]).then(() => pending.delete(done));
    pending.add(done);
    return promise.then();
  }

  function trackUntil(target, ...events) {
    track(new Promise((end) => events.forEach((name) => target.addEventListener(name, end))));
    return target;
  }

  // Chromium shrinks a JPEG in one way if it has decoded it already, and in another if not.
  // So an image in the document is always painted first. The second paint awaits the first's end.
  hookMethod(HTMLImageElement.prototype, "decode", async function (decode) {
    while (!this.complete) await realDelay(2);
    await realDelay(0); // the page may add it to the document when it hears that it has loaded
    if (this.isConnected) await realPaint().then(realPaint);
    return decode();
  });

  const slowCalls = [
    [window, "createImageBitmap"],
    [Response.prototype, "arrayBuffer", "blob", "bytes", "formData", "json", "text"],
    [Blob.prototype, "arrayBuffer", "bytes", "text"],
    [HTMLImageElement.prototype, "decode"],
    [FontFace.prototype, "load"],
    [FontFaceSet.prototype, "load"],
    [BaseAudioContext.prototype, "decodeAudioData"],
    [OfflineAudioContext.prototype, "startRendering"],
    [OffscreenCanvas.prototype, "convertToBlob"],
    [WebAssembly, "compile", "compileStreaming", "instantiate", "instantiateStreaming"],
    // A document that is not a secure context lacks these.
    [window.Cache?.prototype, "add", "addAll", "delete", "keys", "match", "matchAll", "put"],
    [window.CacheStorage?.prototype, "delete", "has", "keys", "match", "open"],
    [window.GPU?.prototype, "requestAdapter"],
    [window.ImageDecoder?.prototype, "decode"],
    [window.SubtleCrypto?.prototype, "decrypt", "deriveBits", "deriveKey", "digest", "encrypt"],
    [window.SubtleCrypto?.prototype, "exportKey", "generateKey", "importKey", "sign", "verify"],
    [window.Worklet?.prototype, "addModule"],
  ];
  for (const [owner, ...names] of slowCalls.filter(([present]) => present)) {
    for (const name of names) hookMethod(owner, name, (call, ...args) => track(call(...args)));
  }

  const callsThatEndInAnEvent = [
    [XMLHttpRequest.prototype, "send"],
    [FileReader.prototype, "readAsArrayBuffer", "readAsDataURL", "readAsText"],
  ];
  for (const [owner, ...names] of callsThatEndInAnEvent) {
    for (const name of names) {
      hookMethod(owner, name, function (call, ...args) {
        call(...args);
        if (this.readyState !== this.DONE) trackUntil(this, "loadend");
      });
    }
  }
  hookMethod(IDBFactory.prototype, "open", (open, ...args) =>
    trackUntil(open(...args), "success", "error", "blocked"),
  );
  hookMethod(IDBDatabase.prototype, "transaction", (begin, ...args) =>
    trackUntil(begin(...args), "complete", "abort"),
  );
  hookMethod(HTMLCanvasElement.prototype, "toBlob", (encode, callback, ...args) => {
    const { promise, resolve } = Promise.withResolvers();
    encode((blob) => resolve() ?? callback(blob), ...args);
    track(promise);
  });

  for (const { prototype } of [Document, Element]) {
    if (!prototype.startViewTransition) continue;
    hookMethod(prototype, "startViewTransition", (start, ...args) => {
      const transition = start(...args);
      track(transition.ready).catch(({ name }) => {
        if (name !== "TimeoutError") return;
        fail("a view transition's update waits on a timer. Wait before startViewTransition().");
      });
      return transition;
    });
  }

  // Responses arrive whole and in the order of asking, whichever the server sends first.
  let earlierFetches = Promise.resolve();
  hookMethod(window, "fetch", (fetch, ...args) => {
    const whole = fetch(...args).then(async (response) => {
      await response.clone().arrayBuffer();
      return response;
    });
    earlierFetches = Promise.allSettled([earlierFetches, whole]).then(nextTask);
    return track(earlierFetches.then(() => whole));
  });

  // React and others put off their rendering by a message to themselves.
  hookMethod(MessagePort.prototype, "postMessage", (post, ...args) => {
    messages++;
    posted = true;
    post(...args);
  });
  hookMethod(Worker.prototype, "postMessage", (post, ...args) => {
    posted = true;
    post(...args);
  });
  addEventListener("message", () => messages++, true);

  /** Wait for a task's turn, but not for its end: it may go on to wait for a timer. */
  function awaitTurn(turn) {
    const done = turn.catch(() => {}).then(() => queued.delete(done));
    queued.add(done);
    messages++;
  }
  hookMethod(Scheduler.prototype, "postTask", function (post, task, options) {
    const result = post(task, options);
    if (!(options?.delay > 0)) awaitTurn(post(() => {}, options));
    return result;
  });
  hookMethod(BroadcastChannel.prototype, "postMessage", function (post, ...args) {
    const last = new BroadcastChannel(this.name); // listeners hear it in the order of their making
    post(...args);
    const heard = new Promise((resolve) => (last.onmessage = last.onmessageerror = resolve));
    awaitTurn(heard.then(() => last.close()));
  });
  hookMethod(Scheduler.prototype, "yield", (giveWay) => {
    const turn = giveWay();
    awaitTurn(turn);
    return turn.then();
  });

  return {
    /** Say whether a worker may have been given something to do since the last call. */
    hasPosted: () => posted && !(posted = false),

    async finish() {
      for (let turn = 0, seen; pending.size || (seen !== messages && turn < MOST_MESSAGE_TURNS);) {
        [seen, turn] = [messages, turn + 1];
        const work = [...pending, ...queued];
        if (work.length) await whilePainting(Promise.all(work));
        await nextTask();
      }
    },
  };
}

/** Decoding an image, for one, ends only after a paint. */
async function whilePainting(work) {
  const done = work.then(() => true);
  while (!(await Promise.race([done, realDelay(2)])));
}

/** Return a list that gains the address of each worker that the page starts. */
function recordWorkerScripts() {
  const addresses = [];
  for (const kind of ["Worker", "SharedWorker"]) {
    hookConstructor(kind, (construct, ...args) => {
      const worker = construct(...args);
      addresses.push(new URL(args[0], document.baseURI).href);
      return worker;
    });
  }
  return addresses;
}

/** Return a function that waits for the tasks already queued, without a timer's least delay. */
function taskQueue() {
  const { port1, port2 } = new MessageChannel();
  const post = port2.postMessage.bind(port2);
  const waiting = [];
  port1.onmessage = () => waiting.shift()();
  return () => new Promise((resolve) => post(waiting.push(resolve)));
}
