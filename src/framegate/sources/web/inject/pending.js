// Work that takes real time. The clock waits for it, so that it takes none of the page's.

const MOST_MESSAGE_TURNS = 100; // a page may post messages to itself for ever

function trackPendingWork() {
  const pending = new Set();
  const nextTask = taskQueue();
  let messages = 0;

  /** The promise returned is a new one, so that a rejection that the page ignores is reported. */
  function track(promise) {
    const done = Promise.allSettled([promise]).then(() => pending.delete(done));
    pending.add(done);
    return promise.then();
  }

  const slowCalls = [
    [window, "createImageBitmap"],
    [Response.prototype, "arrayBuffer", "blob", "bytes", "json", "text"],
    [Blob.prototype, "arrayBuffer", "bytes", "text"],
    [HTMLImageElement.prototype, "decode"],
    [FontFace.prototype, "load"],
    [FontFaceSet.prototype, "load"],
    [BaseAudioContext.prototype, "decodeAudioData"],
    [WebAssembly, "compile", "compileStreaming", "instantiate", "instantiateStreaming"],
  ];
  for (const [owner, ...names] of slowCalls) {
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
        if (this.readyState === this.DONE) return;
        track(new Promise((resolve) => this.addEventListener("loadend", resolve, { once: true })));
      });
    }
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
    post(...args);
  });

  return {
    track,
    async finish() {
      for (let turn = 0, seen; pending.size || (seen !== messages && turn < MOST_MESSAGE_TURNS);) {
        [seen, turn] = [messages, turn + 1];
        await Promise.all(pending);
        await nextTask();
      }
    },
  };
}

/** Return a list that gains the address of each worker that the page starts. */
function recordWorkerScripts() {
  const addresses = [];
  const construct = (Real, args, subclass) => {
    const worker = Reflect.construct(Real, args, subclass);
    addresses.push(new URL(args[0], document.baseURI).href);
    return worker;
  };
  for (const kind of ["Worker", "SharedWorker"]) {
    window[kind] &&= new Proxy(window[kind], { construct });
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
