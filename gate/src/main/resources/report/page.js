// Draws each chart at the width of its box, and again when that changes.
(function () {
  const observer = new ResizeObserver(entries => entries.forEach(entry => draw(entry.target)));
  const widths = new Map();

  function draw(box) {
    const width = box.clientWidth;
    if (width === 0 || widths.get(box) === width) {
      return;
    }
    widths.set(box, width);
    // One task for each chart keeps a page with hundreds of them responsive.
    setTimeout(() => {
      const layout = chartLayout(JSON.parse(box.dataset.chart), width, 0);
      box.style.height = layout.height + 'px';
      echarts.dispose(box);
      echarts.init(box, null, {renderer: 'svg', width: width, height: layout.height}).setOption(layout.option);
    });
  }

  document.querySelectorAll('[data-chart]').forEach(box => observer.observe(box));
})();
