//! The figures as an SVG image of several panels: bars for one size, and lines on logarithmic axes
//! for several.

use cargo_conformance::output::counted;
use itertools::Itertools;
use svg::node::element::{Circle, Group, Line, Polyline, Rectangle, Text, Title};
use svg::{Document, Node};

use super::outcome::{Measurement, Report};
use super::units::{bytes, count, duration};

const PANEL_WIDTH: f64 = 460.0;
const PANEL_HEIGHT: f64 = 270.0;
const MARGIN: f64 = 20.0;
const LINE_HEIGHT: f64 = 20.0;
const GREY: &str = "#57606a";
/// Okabe and Ito's palette, which readers with any colour vision can tell apart.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

struct Panel {
    title: &'static str,
    figure: fn(&Measurement) -> Option<f64>,
    format: fn(f64) -> String,
}

const PANELS: [Panel; 5] = [
    Panel { title: "Time to prove", figure: |o| Some(o.prove_seconds), format: duration },
    Panel { title: "Proof size", figure: |o| Some(o.proof_bytes as f64), format: bytes },
    Panel {
        title: "Time to verify, first in a process",
        figure: |o| Some(o.first_verify_seconds),
        format: duration,
    },
    Panel {
        title: "Time to verify, once set up",
        figure: |o| Some(o.verify_seconds),
        format: duration,
    },
    Panel {
        title: "Peak memory",
        figure: |o| o.peak_memory_bytes.map(|peak| peak as f64),
        format: bytes,
    },
];

/// Cases that differ only in size, from the least.
struct Series<'a> {
    name: String,
    colour: &'static str,
    dashed: bool,
    outcomes: Vec<&'a Measurement>,
}

fn traits(outcome: &Measurement) -> [String; 5] {
    [
        outcome
            .proof
            .map_or_else(|| outcome.engine.to_string(), |format| format!("ours, {format}")),
        format!("{} circuit", outcome.circuit),
        outcome.hash.to_string(),
        outcome.layout.map_or(String::new(), |layout| format!("{layout} layout")),
        counted(outcome.threads as u64, "thread", "threads"),
    ]
}

/// The traits that all cases share, and the series, each named by its other traits.
fn series(outcomes: &[Measurement]) -> (String, Vec<Series<'_>>) {
    let kinds = outcomes.iter().map(traits).unique().collect_vec();
    let words = |kind: &[String; 5], shared: bool| {
        let chosen =
            (0..kind.len()).filter(|&at| kinds.iter().map(|kind| &kind[at]).all_equal() == shared);
        chosen.map(|at| &kind[at]).filter(|word| !word.is_empty()).join(", ")
    };
    let series = kinds.iter().enumerate().map(|(index, kind)| Series {
        name: words(kind, false),
        colour: COLOURS[index % COLOURS.len()],
        dashed: index / COLOURS.len() % 2 == 1,
        outcomes: outcomes
            .iter()
            .filter(|o| traits(o) == *kind)
            .sorted_by_key(|o| o.size())
            .collect(),
    });
    (words(&kinds[0], true), series.collect())
}

pub fn draw(report: &Report) -> String {
    let (mut heading, series) = series(&report.results);
    let unit = if report.results[0].entries.is_some() { "entries" } else { "permutations" };
    let only_size = report.results.iter().map(Measurement::size).all_equal_value().ok();
    if let Some(size) = only_size {
        heading = [format!("{} {unit}", count(size as f64)), heading]
            .iter()
            .filter(|part| !part.is_empty())
            .join(", ");
    }
    let title = if heading.is_empty() { "cargo conformance bench" } else { &heading };

    let mut image =
        Group::new().set("font-family", "sans-serif").set("font-size", 12).set("fill", "#1f2328");
    image.append(label(MARGIN, 30.0, title).set("font-size", 17).set("font-weight", "bold"));
    image.append(label(MARGIN, 50.0, &report.method()).set("fill", GREY));

    let mut top = 60.0;
    if only_size.is_none() && series.len() > 1 {
        let longest = series.iter().map(|series| series.name.len()).max().unwrap_or(0);
        let step = 60.0 + 7.0 * longest as f64;
        for row in series.chunks(((2.0 * PANEL_WIDTH / step) as usize).max(1)) {
            top += LINE_HEIGHT;
            for (column, series) in row.iter().enumerate() {
                let x = MARGIN + step * column as f64;
                image.append(stroke(series, &[(x, top - 4.0), (x + 24.0, top - 4.0)]));
                image.append(label(x + 30.0, top, &series.name));
            }
        }
    }

    let height = if only_size.is_some() {
        50.0 + 2.0 * LINE_HEIGHT * series.len() as f64
    } else {
        PANEL_HEIGHT
    };
    for (index, panel) in PANELS.iter().enumerate() {
        let mut group =
            if only_size.is_some() { bars(panel, &series) } else { lines(panel, &series, unit) };
        group.append(label(0.0, 26.0, panel.title).set("font-size", 14).set("font-weight", "bold"));
        let (x, y) = (MARGIN + PANEL_WIDTH * (index % 2) as f64, top + height * (index / 2) as f64);
        image.append(group.set("transform", format!("translate({x} {y})")));
    }

    let (width, height) =
        (2.0 * (PANEL_WIDTH + MARGIN), top + PANELS.len().div_ceil(2) as f64 * height + MARGIN);
    let document = Document::new()
        .set("viewBox", (0, 0, width, height))
        .set("width", width)
        .set("height", height);
    let paper = Rectangle::new().set("width", width).set("height", height).set("fill", "white");
    format!("{}\n", document.add(Title::new(title)).add(paper).add(image))
}

fn bars(panel: &Panel, series: &[Series]) -> Group {
    let values = series
        .iter()
        .filter_map(|series| Some((series, (panel.figure)(series.outcomes[0])?)))
        .collect_vec();
    let greatest = values.iter().map(|&(_, value)| value).fold(0.0, f64::max);
    let mut group = Group::new();
    for (index, (series, value)) in values.into_iter().enumerate() {
        let (y, length) = (
            50.0 + 2.0 * LINE_HEIGHT * index as f64,
            tenths((PANEL_WIDTH - 90.0) * value / greatest),
        );
        group.append(label(0.0, y, &series.name).set("fill", GREY));
        group.append(
            Rectangle::new()
                .set("y", y + 5.0)
                .set("width", length)
                .set("height", 16)
                .set("fill", series.colour),
        );
        group.append(label(length + 6.0, y + 17.0, &(panel.format)(value)));
    }
    group
}

fn lines(panel: &Panel, series: &[Series], unit: &str) -> Group {
    let (left, right, top, bottom) = (60.0, PANEL_WIDTH - 30.0, 42.0, PANEL_HEIGHT - 45.0);
    let points = |series: &Series| {
        series
            .outcomes
            .iter()
            .filter_map(|o| Some((o.size() as f64, (panel.figure)(o)?)))
            .collect_vec()
    };
    let all = series.iter().flat_map(points).collect_vec();
    let mut group = Group::new();
    let (Some(sizes), Some(values)) = (
        all.iter().map(|point| point.0).minmax().into_option(),
        all.iter().map(|point| point.1).minmax().into_option(),
    ) else {
        return group;
    };
    let ticks = round_values(values);
    let x = |size| place(size, sizes, (left + 12.0, right - 12.0));
    let y = |value| place(value, (ticks[0], ticks[ticks.len() - 1]), (bottom, top));

    let rule = |(x1, y1): (f64, f64), (x2, y2): (f64, f64)| {
        Line::new().set("x1", x1).set("y1", y1).set("x2", x2).set("y2", y2).set("stroke", "#d8dee4")
    };
    for &tick in &ticks {
        let text = (panel.format)(tick).replace(".00 ", " ").replace(".0 ", " ");
        group.append(rule((left, y(tick)), (right, y(tick))));
        group.append(
            label(left - 6.0, y(tick) + 4.0, &text).set("text-anchor", "end").set("fill", GREY),
        );
    }
    let mut free = 0.0;
    for size in all.iter().map(|point| point.0).sorted_by(f64::total_cmp) {
        if x(size) >= free {
            group.append(rule((x(size), top), (x(size), bottom + 4.0)));
            group.append(
                label(x(size), bottom + 18.0, &count(size))
                    .set("text-anchor", "middle")
                    .set("fill", GREY),
            );
            free = x(size) + 52.0;
        }
    }
    group.append(
        label((left + right) / 2.0, bottom + 36.0, unit)
            .set("text-anchor", "middle")
            .set("fill", GREY),
    );

    // The first series is drawn last, on top.
    for series in series.iter().rev() {
        let points = points(series);
        group.append(stroke(
            series,
            &points.iter().map(|&(size, value)| (x(size), y(value))).collect_vec(),
        ));
        for (size, value) in points {
            let dot = Circle::new()
                .set("cx", x(size))
                .set("cy", y(value))
                .set("r", 3.5)
                .set("fill", series.colour);
            group.append(dot.add(Title::new((panel.format)(value))));
        }
    }
    group
}

/// At least two round values that enclose a range: 1, 2 and 5 times the powers of ten, or over a
/// wide range the powers.
fn round_values((least, greatest): (f64, f64)) -> Vec<f64> {
    let steps: &[f64] = if greatest / least > 200.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let powers = least.log10().floor() as i32 - 1..=greatest.log10().ceil() as i32 + 1;
    let round = powers
        .flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)))
        .collect_vec();
    round[round.partition_point(|&value| value <= least) - 1
        ..=round.partition_point(|&value| value <= greatest)]
        .to_vec()
}

/// Where `value` falls on a logarithmic axis over `range`.
fn place(value: f64, range: (f64, f64), (start, end): (f64, f64)) -> f64 {
    tenths(start + (end - start) * (value / range.0).ln() / (range.1 / range.0).ln())
}

fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

fn stroke(series: &Series, points: &[(f64, f64)]) -> Polyline {
    let line = Polyline::new().set("points", points.to_vec()).set("fill", "none");
    let dashes = if series.dashed { "5 3" } else { "none" };
    line.set("stroke", series.colour).set("stroke-width", 2).set("stroke-dasharray", dashes)
}

/// The library escapes the text.
fn label(x: f64, y: f64, text: &str) -> Text {
    Text::new(text).set("x", x).set("y", y)
}
