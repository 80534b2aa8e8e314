// Turns a Chart record into ECharts options. It runs in the browser and in Rhino, so it keeps to ES5.
// Labels come from functions, since ECharts would read a string as a template.
var INK = '#1f2933';
var SOFT = '#5b6875';
var GRID = '#e8ecf0';
var PALETTE = ['#0b7a8c', '#e0701a', '#8a5cc2', '#c9a400', '#cc3d5c', '#4a7de0', '#7a5c44', '#4d9e4a'];

// Returns the options, and the height that they need. The first `top` pixels stay free.
function chartLayout(chart, width, top) {
  var layout = ({ROWS: rowsLayout, HISTORY: historyLayout}[chart.kind] || linesLayout)(chart, width, top);
  layout.option.animation = false;
  layout.option.color = PALETTE;
  layout.option.textStyle = {fontFamily: 'sans-serif'};
  return layout;
}

function allPoints(chart) {
  return [].concat.apply([], chart.series.map(function (series) { return series.points; }));
}

function inUnits(value, units, gap) {
  var unit = 0;
  for (; value >= 999.5 && unit < units.length - 1; unit++) {
    value /= 1000;
  }
  return value === 0 ? '0' : Number(value.toPrecision(3)) + gap + units[unit];
}

function numberAxis(log, values, format) {
  var axis = {
    type: log ? 'log' : 'value',
    axisLine: {show: false},
    axisTick: {show: false},
    axisLabel: {color: SOFT, fontSize: 11, lineHeight: 13, padding: [0, 4], hideOverlap: true, formatter: format},
    splitLine: {lineStyle: {color: GRID}},
    splitNumber: log ? 10 : 3
  };
  if (log) {
    axis.min = Math.pow(10, Math.floor(Math.log10(Math.min.apply(null, values))));
    axis.max = Math.pow(10, Math.ceil(Math.log10(Math.max.apply(null, values))));
  }
  return axis;
}

function valueAxis(chart) {
  var values = [];
  allPoints(chart).forEach(function (point) { values.push(point.low, point.y, point.high); });
  var crowded = chart.kind === 'ROWS' && Math.max.apply(null, values) / Math.min.apply(null, values) > 1e5;
  return numberAxis(chart.log, values, function (value) {
    // With no room for every power of ten, whole units keep the labels evenly spaced.
    return crowded && Math.round(Math.log10(value)) % 3 !== 0 ? '' : inUnits(value, chart.units, ' ');
  });
}

// Breaks a label into at most three lines, after a comma where it can.
function wrapped(label, columns) {
  var lines = [];
  while (label.length > columns && lines.length < 2) {
    var cut = label.lastIndexOf(', ', columns - 1) + 1 || columns;
    lines.push(label.slice(0, cut));
    label = label.slice(cut).trim();
  }
  return lines.concat(label.length > columns ? '…' + label.slice(1 - columns) : label);
}

function whisker(from, to, colour) {
  return {type: 'line', silent: true, symbol: 'none', z: 4, lineStyle: {color: colour, width: 1.2}, data: [from, to]};
}

function rowsLayout(chart, width, top) {
  var points = allPoints(chart);
  var labels = points.map(function (point) { return wrapped(point.label, Math.floor(width * 0.45 / 6.5)); });
  var lines = Math.max.apply(null, labels.map(function (label) { return label.length; }));
  var marks = {
    type: chart.log ? 'scatter' : 'bar',
    silent: true,
    symbolSize: 13,
    barWidth: 14,
    data: points.map(function (point, row) {
      return {value: [point.y, row], itemStyle: {color: point.colour, opacity: 1}};
    })
  };
  // Each value stands past the end of its whisker.
  var values = {
    type: 'scatter',
    silent: true,
    symbolSize: 1,
    itemStyle: {color: 'transparent', opacity: 1},
    label: {
      show: true,
      position: 'right',
      distance: chart.log ? 10 : 5,
      color: INK,
      formatter: function (item) { return points[item.dataIndex].text; }
    },
    data: points.map(function (point, row) { return [Math.max(point.high, point.y), row]; })
  };
  var series = [marks, values];
  points.forEach(function (point, row) {
    if (point.high > point.low) {
      series.push(whisker([point.low, row], [point.high, row], INK));
    }
  });
  return {
    height: top + 36 + points.length * (12 + 13 * lines),
    option: {
      grid: {left: 6, right: 44 + 5 * chart.units[1].length, top: top + 8, bottom: 6, containLabel: true},
      xAxis: valueAxis(chart),
      yAxis: {
        type: 'category',
        inverse: true,
        data: points.map(function (point, row) { return 'row ' + row; }),
        axisLine: {lineStyle: {color: GRID}},
        axisTick: {show: false},
        axisLabel: {
          color: INK,
          interval: 0,
          margin: 12,
          lineHeight: 13,
          formatter: function (name) { return labels[name.slice(4)].join('\n'); }
        }
      },
      series: series
    }
  };
}

function acrossAxis(chart) {
  var points = allPoints(chart).sort(function (a, b) { return a.x - b.x; });
  var axis = chart.kind === 'STEPS'
    ? {
      type: 'category',
      data: points.map(function (point) { return point.label; })
        .filter(function (label, i, labels) { return labels.indexOf(label) === i; }),
      axisLine: {lineStyle: {color: GRID}},
      axisTick: {show: false},
      axisLabel: {color: SOFT}
    }
    : numberAxis(
      chart.kind === 'LOG_LINES',
      points.map(function (point) { return point.x; }),
      function (value) { return inUnits(value, ['', 'k', 'M', 'G'], ''); });
  axis.name = chart.across + (chart.kind === 'LOG_LINES' ? ' (log scale)' : '');
  axis.nameLocation = 'middle';
  axis.nameGap = 26;
  axis.nameTextStyle = {color: SOFT};
  return axis;
}

// Estimates how many rows the legend wraps to.
function legendRows(names, width) {
  var rows = 1;
  var used = 0;
  names.forEach(function (name) {
    var needed = 38 + 6.5 * name.length;
    if (used > 0 && used + needed > width) {
      rows++;
      used = 0;
    }
    used += needed;
  });
  return rows;
}

function linesLayout(chart, width, top) {
  var names = chart.series.map(function (line) { return line.name; });
  var legendHeight = names.length > 1 ? 22 * legendRows(names, width) : 0;
  var series = [];
  chart.series.forEach(function (line, i) {
    var colour = line.colour || PALETTE[i];
    var x = function (point) { return chart.kind === 'STEPS' ? point.label : point.x; };
    series.push({
      type: 'line',
      name: line.name,
      color: colour,
      silent: true,
      symbol: line.dashed ? 'emptyCircle' : 'circle',
      symbolSize: 7,
      z: i === 0 ? 5 : 3,
      lineStyle: {width: i === 0 ? 3 : 1.8, type: line.dashed ? 'dashed' : 'solid'},
      label: {
        show: names.length <= 2 || i === 0,
        position: names.length > 2 ? 'bottom' : 'top',
        color: colour,
        fontSize: 11,
        textBorderColor: '#fff',
        textBorderWidth: 3,
        formatter: function (item) { return line.points[item.dataIndex].text; }
      },
      labelLayout: {hideOverlap: true},
      data: line.points.map(function (point, n) {
        // The first point may lie on the axis, whose labels its own must not cover.
        return {value: [x(point), point.y], label: {offset: [n === 0 && chart.kind !== 'STEPS' ? 16 : 0, 0]}};
      })
    });
    line.points.forEach(function (point) {
      if (point.high > point.low) {
        series.push(whisker([x(point), point.low], [x(point), point.high], colour));
      }
    });
  });
  return {
    height: top + legendHeight + 300,
    option: {
      legend: {
        show: names.length > 1,
        data: names,
        selectedMode: false,
        left: 0,
        top: top + 8,
        padding: 0,
        itemWidth: 22,
        itemHeight: 9,
        textStyle: {color: INK, lineHeight: 12}
      },
      grid: {left: 6, right: 26, top: top + legendHeight + 24, bottom: 26, containLabel: true},
      xAxis: acrossAxis(chart),
      yAxis: valueAxis(chart),
      series: series
    }
  };
}

function historyLayout(chart, width, top) {
  var runs = chart.series[0];
  var pairs = function (line) { return line.points.map(function (point) { return [point.x, point.y]; }); };
  var line = function (series, thickness) {
    return {
      type: 'line',
      silent: true,
      symbol: 'none',
      lineStyle: {color: series.colour, width: thickness, type: series.dashed ? 'dashed' : 'solid'},
      data: pairs(series)
    };
  };
  var marks = chart.series[3].points.map(function (mark) {
    return {
      xAxis: mark.x,
      lineStyle: {color: mark.colour, type: 'dotted', width: 1.5},
      label: {color: mark.colour, formatter: function () { return mark.label; }}
    };
  });
  var across = numberAxis(false, [], function (value) { return value % 1 === 0 && value > 0 ? String(value) : ''; });
  across.min = runs.points[0].x - 0.5;
  across.max = runs.points[runs.points.length - 1].x + 0.5;
  across.minInterval = 1;
  across.splitNumber = 6;
  across.splitLine.show = false;
  across.name = chart.across;
  across.nameLocation = 'middle';
  across.nameGap = 24;
  across.nameTextStyle = {color: SOFT};
  var times = numberAxis(false, [], function (value) { return inUnits(value, chart.units, ' '); });
  times.scale = true;
  return {
    height: top + 250,
    option: {
      grid: {left: 6, right: 30, top: top + 26, bottom: 24, containLabel: true},
      tooltip: {
        confine: true,
        formatter: function (item) {
          var point = runs.points[item.dataIndex];
          return echarts.format.encodeHTML(point.text + ' in ' + point.label);
        }
      },
      xAxis: across,
      yAxis: times,
      series: [
        {
          type: 'scatter',
          symbolSize: runs.points.length > 200 ? 3 : 6,
          color: runs.colour,
          z: 5,
          data: pairs(runs),
          markLine: {silent: true, symbol: 'none', data: marks}
        },
        line(chart.series[1], 2.5),
        line(chart.series[2], 1.2)
      ]
    }
  };
}
