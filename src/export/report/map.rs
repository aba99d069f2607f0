use std::fmt::{self, Display};

use glam::DVec2;

use super::escaped;
use crate::safety::{Clearance, Kind, MappedZone, SiteMap, plan_bounds};

const SIZE: DVec2 = DVec2::new(900.0, 560.0);
const BORDER: f64 = 44.0;
/// Zones and audiences that are farther than this many times the show's size are left off the map.
const REACH: f64 = 3.0;
const MIN_REACH_M: f64 = 400.0;
/// More clearances would hide the map. All are in the table.
const MAX_CLEARANCES: usize = 6;

/// The site from above, as inline SVG: north up, or +X up where the bearing is unknown.
pub(super) struct MapFigure<'a> {
    site: &'a SiteMap,
    /// The tightest clearances, each with the nearest point of its zone's edge.
    clearances: Vec<(&'a Clearance, DVec2)>,
    /// The directions of the page's right and down, in the show's axes.
    axes: [DVec2; 2],
    centre: DVec2,
    px_per_m: f64,
}

impl<'a> MapFigure<'a> {
    pub fn new(site: &'a SiteMap, clearances: &'a [Clearance]) -> Self {
        let up = DVec2::from_angle(site.bearing_deg.unwrap_or(0.0).to_radians());
        let axes = [-up.perp(), -up];
        let turned = |point: DVec2| DVec2::from(axes.map(|axis| axis.dot(point)));
        let around = |points: &[DVec2]| plan_bounds::around(points.iter().copied().map(turned)).unwrap_or_default();
        let mut shown: Vec<_> = site.flown.iter().flatten().copied().collect();
        let [low, high] = around(&shown);
        let reach_m = (REACH * low.distance(high)).max(MIN_REACH_M);
        let is_near = |point: &DVec2| turned(*point).distance(low.midpoint(high)) < reach_m;

        let with_edge = |clearance: &'a Clearance| {
            // A fence of several parts bears its file's name, and its nearest part may end at a seam.
            let is_own =
                |zone: &&MappedZone| zone.kind == clearance.kind && Some(&zone.name) == clearance.zone.as_ref();
            let drone = clearance.pos.truncate();
            let edges = site.zones.iter().filter(is_own).filter_map(|zone| zone.nearest_to(drone));
            let edge = edges.min_by(|a, b| a.distance(drone).total_cmp(&b.distance(drone)));
            // Where the clearance is to a floor or ceiling, there is no line to draw.
            let edge = edge.filter(|edge| (edge.distance(drone) - clearance.m.abs()).abs() < 0.1).unwrap_or(drone);
            is_near(&edge).then_some((clearance, edge))
        };
        let mut clearances: Vec<_> = clearances.iter().collect();
        clearances.sort_by(|a, b| a.m.total_cmp(&b.m));
        let clearances: Vec<_> = clearances.into_iter().take(MAX_CLEARANCES).filter_map(with_edge).collect();

        let corners = site.zones.iter().filter(|zone| zone.kind != Kind::Building).flat_map(|zone| zone.rings.first());
        shown.extend(corners.filter(|ring| ring.iter().all(is_near)).flatten());
        shown.extend(clearances.iter().map(|(_, edge)| edge));
        shown.extend(site.audience.map(|audience| audience.place).filter(is_near));
        let [low, high] = around(&shown);
        let px_per_m = ((SIZE - 2.0 * BORDER) / (high - low).max(DVec2::splat(10.0))).min_element();
        Self { site, clearances, axes, centre: low.midpoint(high), px_per_m }
    }

    fn px(&self, point: DVec2) -> DVec2 {
        (DVec2::from(self.axes.map(|axis| axis.dot(point))) - self.centre) * self.px_per_m + 0.5 * SIZE
    }

    fn ring(&self, f: &mut fmt::Formatter<'_>, corners: impl IntoIterator<Item = DVec2>) -> fmt::Result {
        let mut last: Option<DVec2> = None;
        for px in corners.into_iter().map(|corner| self.px(corner)) {
            if last.is_none_or(|last| last.distance(px) > 0.3) {
                write!(f, "{}{:.1} {:.1}", if last.replace(px).is_some() { 'L' } else { 'M' }, px.x, px.y)?;
            }
        }
        write!(f, "Z")
    }

    fn is_in_view(&self, zone: &MappedZone) -> bool {
        let bounds = plan_bounds::around(zone.rings.iter().flatten().map(|&corner| self.px(corner)));
        bounds.is_some_and(|[low, high]| low.cmple(SIZE).all() && high.cmpge(DVec2::ZERO).all())
    }

    /// A line with its length written beside it, clear of the `taken` labels.
    fn measure(
        &self,
        f: &mut fmt::Formatter<'_>,
        ends: [DVec2; 2],
        label: &str,
        class: &str,
        taken: &mut Vec<DVec2>,
    ) -> fmt::Result {
        let [from, to] = ends.map(|end| self.px(end));
        let half = DVec2::new(3.4 * label.chars().count() as f64 + 6.0, 8.0);
        let mut at = (from.midpoint(to) - DVec2::Y * 10.0).min(SIZE - half).max(half + DVec2::Y * 8.0);
        while taken.iter().any(|other| (other - at).abs().cmplt(DVec2::new(half.x + 60.0, 15.0)).all()) {
            at.y += 16.0;
        }
        taken.push(at);
        write!(f, "<g class=\"{class}\"><path d=\"M{:.1} {:.1}L{:.1} {:.1}\"/>", from.x, from.y, to.x, to.y)?;
        write!(f, "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"3\"/>", from.x, from.y)?;
        write!(f, "<text x=\"{:.1}\" y=\"{:.1}\" text-anchor=\"middle\">{}</text></g>", at.x, at.y, escaped(label))
    }

    fn scale_and_compass(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (length_m, text) = super::chart::ticks(0.0, 0.5 * SIZE.x / self.px_per_m, 4.0).nth(1).unwrap_or_default();
        let (y, up) = (SIZE.y - 16.0, if self.site.bearing_deg.is_some() { "N" } else { "+X" });
        let (x, length_px) = (SIZE.x - 24.0, length_m * self.px_per_m);
        write!(f, "<g class=\"ink\"><path d=\"M16 {}v5h{length_px:.1}v-5\"/>", y - 5.0)?;
        write!(f, "<text x=\"16\" y=\"{}\">{text} m</text>", y - 10.0)?;
        write!(
            f,
            "<path d=\"M{x} 56V28m-6 8 6-8 6 8\"/><text x=\"{x}\" y=\"22\" text-anchor=\"middle\">{up}</text></g>"
        )
    }
}

fn class_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Fence => "fence",
        Kind::Building => "building",
        _ => "keep-out",
    }
}

impl Display for MapFigure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SiteMap { pads, flown, zones, audience, .. } = self.site;
        write!(f, "<figure class=\"map\">")?;
        write!(f, "<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"The site from above\">", SIZE.x, SIZE.y)?;
        let zones: Vec<_> = zones.iter().filter(|zone| self.is_in_view(zone)).collect();
        for zone in &zones {
            write!(f, "<path class=\"{}\" d=\"", class_of(zone.kind))?;
            zone.rings.iter().try_for_each(|ring| self.ring(f, ring.iter().copied()))?;
            write!(f, "\"><title>{}</title></path>", escaped(&zone.name))?;
        }
        write!(f, "<path class=\"flown\" d=\"")?;
        flown.iter().try_for_each(|&[low, high]| self.ring(f, [low, low.with_x(high.x), high, low.with_y(high.y)]))?;
        let mut dots: Vec<_> = pads.iter().map(|&pad| (self.px(pad) * 2.0).round().as_ivec2().to_array()).collect();
        dots.sort_unstable();
        dots.dedup();
        write!(f, "\"/><path class=\"pads\" stroke-width=\"{:.1}\" d=\"", (0.8 * self.px_per_m).clamp(1.5, 6.0))?;
        dots.iter().try_for_each(|&[x, y]| write!(f, "M{} {}h0", f64::from(x) / 2.0, f64::from(y) / 2.0))?;
        write!(f, "\"/>")?;

        let mut taken = Vec::new();
        for &(clearance, edge) in &self.clearances {
            let name = clearance.zone.as_deref().unwrap_or(clearance.kind.label());
            let class = if clearance.is_broken() { "measure broken" } else { "measure" };
            let label = format!("{name:.30}: {:.1} m", clearance.m);
            self.measure(f, [clearance.pos.truncate(), edge], &label, class, &mut taken)?;
        }
        if let Some(audience) = audience {
            let label = format!("Audience: {:.1} m", audience.place.distance(audience.nearest_flown));
            self.measure(f, [audience.nearest_flown, audience.place], &label, "measure", &mut taken)?;
            let px = self.px(audience.place);
            write!(f, "<circle class=\"audience\" cx=\"{:.1}\" cy=\"{:.1}\" r=\"7\"/>", px.x, px.y)?;
        }
        self.scale_and_compass(f)?;

        write!(f, "</svg><figcaption><span class=\"key pads\"></span>Pads<span class=\"key flown\"></span>Flown area")?;
        for kind in [Kind::Fence, Kind::KeepOut, Kind::Building] {
            if zones.iter().any(|zone| zone.kind == kind) {
                write!(f, "<span class=\"key {}\"></span>{}", class_of(kind), kind.label())?;
            }
        }
        if audience.is_some() {
            write!(f, "<span class=\"key audience\"></span>Audience")?;
        }
        write!(f, "</figcaption></figure>")
    }
}
