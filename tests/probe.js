// Added to a report by test_report.py: uses its controls, and leaves what it saw in the document.
(async () => {
  const find = (id) => document.getElementById(id);
  const send = (id, event) => find(id).dispatchEvent(event);
  const seen = { views: {} };
  async function look(name) {
    await new Promise((done) => setTimeout(done, 50));
    const canvas = find("canvas");
    const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    seen.views[name] = {
      covered: pixels.filter((pixel) => pixel).length / pixels.length,
      digest: pixels.reduce((digest, pixel) => (Math.imul(digest, 31) + pixel) | 0),
      legend: [...find("legend").querySelectorAll("text")].map((text) => text.textContent),
      label: find("frame-label").value,
    };
  }
  if (!find("viewer").hidden) {
    await look("first");
    send("canvas", new PointerEvent("pointerdown", { clientX: 100, clientY: 100 }));
    send("canvas", new PointerEvent("pointermove", { clientX: 160, clientY: 120 }));
    send("canvas", new PointerEvent("pointerup"));
    await look("turned");
    find("field").selectedIndex = 1;
    send("field", new Event("change"));
    await look("recolored");
    find("frame").value = 1;
    send("frame", new Event("input"));
    await look("moved");
  }
  seen.headings = [...document.querySelectorAll("h2")].map((heading) => heading.textContent);
  seen.text = document.body.innerText;
  seen.injected = Boolean(document.querySelector("img, marquee"));
  seen.fetched = performance.getEntriesByType("resource").length;
  document.body.textContent = `SEEN${encodeURIComponent(JSON.stringify(seen))}SEEN`;
})();
