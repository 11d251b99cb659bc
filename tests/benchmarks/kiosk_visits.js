// Runs inside the kiosk's page. After each round, the page's title is the number of visits and the size of its heap.
({ visits, eachRound, wholeEvery }) => {
  const form = document.getElementById("kiosk");
  const canvas = form.querySelector("canvas");
  const find = (selector) => form.querySelector(selector);

  // A fake clock: timers over 30 s are held until fireLongTimers.
  const [setTimer, clearTimer, longTimers] = [setTimeout, clearTimeout, new Map()];
  window.setTimeout = (action, delay) => {
    const timer = setTimer(action, delay);
    if (delay > 30_000) longTimers.set(timer, action);
    return timer;
  };
  window.clearTimeout = (timer) => {
    longTimers.delete(timer);
    clearTimer(timer);
  };
  function fireLongTimers() {
    for (const action of [...longTimers.values()]) action();
  }

  const waitForSelector = (selector) =>
    new Promise((resolve, reject) => {
      const limit = setTimer(() => reject(new Error(`never saw ${selector}`)), 20_000);
      form.addEventListener("htmx:after:swap", function checkSelector() {
        if (!find(selector)) return;
        form.removeEventListener("htmx:after:swap", checkSelector);
        clearTimer(limit);
        setTimer(resolve);
      });
    });
  function pressButton(button, screen) {
    find(button).click();
    return waitForSelector(screen);
  }

  function drawStrokes(strokes) {
    const box = canvas.getBoundingClientRect();
    const send = (type, [x, y]) => {
      const position = { clientX: box.x + (x * box.width) / 1000, clientY: box.y + (y * box.height) / 1000 };
      canvas.dispatchEvent(new PointerEvent(type, { ...position, pointerId: 1, pointerType: "mouse", bubbles: true }));
    };
    for (const stroke of strokes) {
      send("pointerdown", stroke[0]);
      for (const point of stroke.filter((_, index) => index % 4 === 3)) send("pointerrawupdate", point);
      send("pointerup", stroke.at(-1));
    }
  }

  let example;
  async function simulateVisit(number, isWhole) {
    drawStrokes(example ?? JSON.parse(find("#step").dataset.example));
    await waitForSelector(".step-draw #next:enabled");
    example = JSON.parse(find("#step").dataset.example);
    if (isWhole) {
      const languages = form.querySelectorAll(".languages button");
      languages[Math.floor(Math.random() * languages.length)].click();
      await pressButton("#next", ".step-inside");
      await pressButton("#next", ".step-label");
      await pressButton(`[data-go="label=${number % 10}"]`, ".step-learn");
      await pressButton("#teach-own", ".score b");
      await pressButton("#teach-others", '[data-go="history=own.100.100"]');
    }
    fireLongTimers();
    if (!find(".step-invite")) throw new Error("the visitor was not forgotten");
  }

  async function simulateVisits() {
    for (let number = 0; number < visits; number++) {
      await simulateVisit(Math.floor(number / wholeEvery), number % wholeEvery === 0);
      if ((number + 1) % eachRound) continue;
      await waitForSelector(".step-invite");
      await globalThis.gc({ type: "major", execution: "async" });
      document.title = `${number + 1} ${performance.memory.usedJSHeapSize}`;
      await new Promise((resolve) => setTimer(resolve, 300));
    }
  }
  // The pause lets Playwright leave first.
  setTimer(() => simulateVisits().catch((error) => (document.title = `failed: ${error.message}`)), 1000);
};
