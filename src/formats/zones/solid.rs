//! Zones from shapes that are drawn in space, as in KML: traced outlines, roofs, and solids with floors and walls.

use std::collections::{HashMap, HashSet};

use glam::{DVec2, DVec3};

use super::found::{ZoneList, corner_key, is_closed, joined};
use super::heights::{Bound, Heights, rise_m};
use crate::formats::FormatError;
use crate::geodesy::Height;
use crate::safety::Zone;

/// A floor that rises less than this is level.
const SLACK_M: f64 = 2.0;

/// What a shape's altitudes count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Altitudes {
    /// They are all 0.
    Clamped,
    AboveGround,
    AboveSea,
}

pub(super) struct Shape {
    /// Longitude, latitude and altitude. A line has one ring.
    pub rings: Vec<Vec<DVec3>>,
    pub altitudes: Altitudes,
    pub is_polygon: bool,
    /// Whether it closes by itself.
    pub is_ring: bool,
    pub is_extruded: bool,
}

/// The lowest and highest of some corners.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    low_m: f64,
    high_m: f64,
    altitudes: Altitudes,
}

impl Span {
    fn of(heights_m: impl Iterator<Item = f64> + Clone, altitudes: Altitudes) -> Option<Self> {
        Some(Self { low_m: heights_m.clone().reduce(f64::min)?, high_m: heights_m.reduce(f64::max)?, altitudes })
    }

    /// Programs write 0 where they have no altitude, whatever the mode.
    fn is_lifted(&self) -> bool {
        self.low_m != 0.0 || self.high_m != 0.0
    }

    fn height(&self, metres: f64) -> Height {
        if self.altitudes == Altitudes::AboveSea { Height::AboveSeaLevel(metres) } else { Height::AboveGround(metres) }
    }
}

fn flat(ring: &[DVec3]) -> Vec<DVec2> {
    ring.iter().map(|corner| corner.truncate()).collect()
}

/// The same for shapes with the same corners, wherever their rings start and whichever way they run.
fn footprint(shape: &Shape) -> Vec<[u64; 2]> {
    let mut corners: Vec<_> = shape.rings.iter().flatten().map(|corner| corner_key(corner.truncate())).collect();
    corners.sort_unstable();
    corners.dedup();
    corners
}

impl Shape {
    fn outline(&self) -> &[DVec3] {
        self.rings.first().map_or(&[], Vec::as_slice)
    }

    fn span(&self) -> Option<Span> {
        Span::of(self.outline().iter().map(|corner| corner.z), self.altitudes)
    }

    /// The line that it stands on, if it is upright: seen from above, it runs there and back the same way.
    fn as_wall(&self) -> Option<Vec<DVec2>> {
        let mut ring = flat(self.outline());
        ring.dedup();
        let first = *ring.first()?;
        ring.pop_if(|last| *last == first);
        let count = ring.len();
        let turn = (0..count).find(|&at| ring[(at + 1) % count] == ring[(at + count - 1) % count])?;
        ring.rotate_left(turn);
        let is_upright = count >= 2 && (1..count).all(|at| ring[at] == ring[count - at]);
        is_upright.then(|| ring[..=count / 2].to_vec())
    }
}

/// Adds the zones that one placemark's shapes make. Faces that lie over each other are one zone, with their walls.
pub(super) fn add(name: &str, shapes: &[Shape], stated: &Heights, found: &mut ZoneList) -> Result<(), FormatError> {
    let (mut stacks, mut stack_of): (Vec<Vec<&Shape>>, _) = (Vec::new(), HashMap::new());
    let (mut walls, mut wall_at, mut lines) = (Vec::new(), HashMap::<_, Span>::new(), Vec::new());
    for shape in shapes {
        let outline = flat(shape.outline());
        if let Some(foot) = shape.as_wall()
            && shape.span().is_some_and(|span| span.high_m > span.low_m)
        {
            walls.push(foot);
            for corner in shape.outline() {
                let own = Span { low_m: corner.z, high_m: corner.z, altitudes: shape.altitudes };
                let span = wall_at.entry(corner_key(corner.truncate())).or_insert(own);
                (span.low_m, span.high_m) = (span.low_m.min(corner.z), span.high_m.max(corner.z));
            }
        } else if shape.is_ring || is_closed(&outline) {
            let index = *stack_of.entry(footprint(shape)).or_insert(stacks.len());
            stacks.resize_with(stacks.len().max(index + 1), Vec::new);
            stacks[index].push(shape);
        } else {
            lines.push(outline);
        }
    }
    // The feet and the tops of the walls around an outline, if it has them at every corner.
    let walls_of = |outline: &[DVec2]| {
        let spans: Vec<_> = outline.iter().map(|&corner| wall_at.get(&corner_key(corner))).collect::<Option<_>>()?;
        let level = |edge: fn(&&Span) -> f64| Span::of(spans.iter().map(edge), spans.first()?.altitudes);
        level(|span| span.low_m).zip(level(|span| span.high_m))
    };
    let mut add = |rings: Vec<Vec<DVec2>>, drawn: Drawn| {
        let zone = found.zone(name, &drawn.with(stated));
        let drawn_top = if stated.ceiling == Bound::Unstated && zone.height_doubt.is_none() { drawn.top } else { None };
        found.add(Zone { rings, drawn_top, ..zone })
    };
    for stack in &stacks {
        let face = stack.iter().find(|shape| shape.is_polygon).unwrap_or(&stack[0]);
        let rings: Vec<_> = face.rings.iter().map(|ring| flat(ring)).collect();
        add(rings, Drawn::of(stack, walls_of(&flat(face.outline()))))?;
    }
    let corners: HashSet<_> = stack_of.into_keys().flatten().collect();
    walls.retain(|foot| !foot.iter().all(|&corner| corners.contains(&corner_key(corner))));
    for (_, foot) in joined(&walls) {
        if is_closed(&foot) {
            let drawn = Drawn::of(&[], walls_of(&foot));
            add(vec![foot], drawn)?;
        } else if stacks.is_empty() {
            return Err(FormatError::invalid("this wall encloses nothing; put all faces of a zone in one placemark"));
        } else {
            lines.push(foot);
        }
    }
    let zone = found.zone(name, stated);
    lines.into_iter().try_for_each(|line| found.add_line(line, &zone))
}

/// The heights that a drawing gives.
#[derive(Default)]
struct Drawn {
    floor: Bound,
    ceiling: Bound,
    /// The lowest corner of its top.
    top: Option<Height>,
}

impl Drawn {
    fn of(stack: &[&Shape], walls: Option<(Span, Span)>) -> Self {
        let faces = || stack.iter().filter_map(|shape| Some((shape.span()?, shape)));
        let order = |a: &Span, b: &Span| (a.is_lifted(), a.high_m).partial_cmp(&(b.is_lifted(), b.high_m));
        let by_height = |a: &Span, b: &Span| order(a, b).unwrap_or(std::cmp::Ordering::Equal);
        let highest = faces().map(|(span, _)| span).max_by(by_height);
        let lowest = faces().filter(|(_, shape)| shape.is_polygon).map(|(span, _)| span).min_by(by_height);
        let is_extruded = stack.iter().any(|shape| shape.is_extruded);
        let (bottom, roof) = match (lowest, highest, walls) {
            (Some(lowest), Some(highest), _) if lowest != highest => (Some(lowest), highest),
            (.., Some((feet, tops))) => (Some(feet), tops),
            (_, Some(highest), None) => (None, highest),
            (_, None, None) => return Self::default(),
        };
        if !roof.is_lifted() {
            return Self::default();
        }
        let is_over_ground = roof.altitudes == Altitudes::AboveGround;
        let is_top = is_extruded || bottom.is_some() || (is_over_ground && lowest.is_some());
        let floor = match bottom.filter(|bottom| bottom.is_lifted() && !is_extruded) {
            None => Bound::Unstated,
            Some(bottom) if bottom.altitudes != roof.altitudes => {
                let why = "its floor and its roof are drawn in different altitude modes";
                return Self { ceiling: Bound::unknown(why.into()), ..Self::default() };
            }
            Some(bottom) if bottom.high_m - bottom.low_m > SLACK_M => {
                Bound::Doubtful(Some(bottom.height(bottom.low_m)), "its floor is drawn sloping".into())
            }
            Some(bottom) => Bound::At(bottom.height(bottom.low_m)),
        };
        let ceiling = if is_top { Bound::At(roof.height(roof.high_m)) } else { Bound::Unstated };
        Self { floor, ceiling, top: Some(roof.height(roof.low_m)) }
    }

    /// Heights that are stated count before those that are drawn, unless they contradict them.
    fn with(&self, stated: &Heights) -> Heights {
        let bound = |own: &Bound, drawn: &Bound| match (own, drawn) {
            (&Bound::At(a), &Bound::At(b))
                if !own.agrees_with(drawn) && (rise_m(a, b).is_some() || stated.assumes_ground) =>
            {
                Bound::unknown(format!("it states {a}, but is drawn at {b}"))
            }
            _ => own.clone().or(drawn.clone()),
        };
        let (floor, ceiling) = (bound(&stated.floor, &self.floor), bound(&stated.ceiling, &self.ceiling));
        Heights { floor, ceiling, ..stated.clone() }
    }
}
