use std::fmt;

use crate::safety::Series;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 170.0;
const LEFT: f64 = 42.0;
const RIGHT: f64 = WIDTH - 14.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = HEIGHT - 22.0;

/// One series against its limit, as inline SVG.
pub(super) fn write(f: &mut fmt::Formatter<'_>, series: &Series, limit: f64, is_broken: bool) -> fmt::Result {
    let Series { kind, points } = series;
    let (Some(&(first_s, _)), Some(&(last_s, _))) = (points.first(), points.last()) else { return Ok(()) };
    let half_step_s = 0.5 * (last_s - first_s) / (points.len() - 1).max(1) as f64;
    let (from_s, to_s) = (first_s - half_step_s, (last_s + half_step_s).max(first_s + 0.001));
    let values = || points.iter().filter_map(|point| point.1);
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    // Distances far above their limit would flatten the part that matters.
    let most = if kind.has_lower_limit() { most.min(4.0 * least.max(limit)) } else { most };
    let (low, high) = (least.min(0.0), (1.15 * most.max(limit)).max(0.1));
    let x = |time_s: f64| LEFT + (time_s - from_s) / (to_s - from_s) * (RIGHT - LEFT);
    let y = |value: f64| BOTTOM - (value.min(high) - low) / (high - low) * (BOTTOM - TOP);

    let (label, unit) = (kind.label(), kind.unit());
    write!(f, "<figure><figcaption>{label} <i>{unit}</i></figcaption>")?;
    write!(f, "<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{label} over time\">")?;
    let (band_top, band_bottom) = if kind.has_lower_limit() { (y(limit), BOTTOM) } else { (TOP, y(limit)) };
    let (width, height) = (RIGHT - LEFT, band_bottom - band_top);
    let class = if is_broken { "past broken" } else { "past" };
    write!(f, "<rect class=\"{class}\" x=\"{LEFT}\" y=\"{band_top:.1}\" width=\"{width}\" height=\"{height:.1}\"/>")?;
    for (value, text) in ticks(low, high, 4.0) {
        write!(f, "<path class=\"grid\" d=\"M{LEFT} {:.1}H{RIGHT}\"/>", y(value))?;
        write!(f, "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{text}</text>", LEFT - 6.0, y(value) + 3.5)?;
    }
    for (time_s, text) in ticks(from_s, to_s, 6.0) {
        write!(f, "<text x=\"{:.1}\" y=\"{}\" text-anchor=\"middle\">{text} s</text>", x(time_s), HEIGHT - 6.0)?;
    }
    write!(f, "<path class=\"limit\" d=\"M{LEFT} {:.1}H{RIGHT}\"/><path class=\"line\" d=\"", y(limit))?;
    let mut is_drawing = false;
    for &(time_s, value) in points {
        if let Some(value) = value {
            write!(f, "{}{:.1} {:.1}h0", if is_drawing { 'L' } else { 'M' }, x(time_s), y(value))?;
        }
        is_drawing = value.is_some();
    }
    write!(f, "\"/>")?;
    let worst = if kind.has_lower_limit() { least } else { most };
    if let Some(&(time_s, _)) = points.iter().find(|point| point.1 == Some(worst)) {
        let class = if is_broken { "worst broken" } else { "worst" };
        write!(f, "<circle class=\"{class}\" cx=\"{:.1}\" cy=\"{:.1}\" r=\"3.5\"/>", x(time_s), y(worst))?;
    }
    write!(f, "</svg></figure>")
}

/// About `count` round numbers between two others, and how each is written.
pub(super) fn ticks(low: f64, high: f64, count: f64) -> impl Iterator<Item = (f64, String)> {
    let rough = (high - low) / count;
    let power = 10f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= 0.8 * rough).unwrap_or(10.0);
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let multiples = ((low / step - 1e-6).ceil() as i64..=(high / step).floor() as i64).take(12);
    multiples.map(move |multiple| multiple as f64 * step).map(move |value| (value, format!("{value:.decimals$}")))
}
