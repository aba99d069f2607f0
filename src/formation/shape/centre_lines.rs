//! The lines that a pen would follow.
//!
//! A skeleton is true only between parallel edges: it hooks at tips, rounds corners and dips at
//! junctions. So only those runs are kept, and their ends are carried straight on until they meet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::f32::consts::PI;

use glam::{Mat2, Vec2};
use rayon::prelude::*;

use super::picture::Picture;
use super::skeleton::Skeleton;

/// Lines keep this much of their stroke's half width from any edge.
const PEN: f32 = 0.85;

/// Where a run stops, heading into a tip, corner or junction.
#[derive(Clone, Copy)]
struct End {
    run: usize,
    is_start: bool,
    point: Vec2,
    heading: Vec2,
    /// Half the stroke's width.
    radius: f32,
}

/// The lines of one piece of ink, given its pixels of the skeleton, and the share of those that lie in runs.
pub(super) fn centre_lines(skeleton: &Skeleton<'_>, spine: &[usize]) -> (Vec<Vec<Vec2>>, f32) {
    let picture = skeleton.picture;
    let runs = runs(skeleton, spine);
    let mut loose: BTreeSet<_> = spine.iter().copied().collect();
    runs.iter().flatten().for_each(|(pixel, _)| _ = loose.remove(pixel));
    let share_in_runs = 1.0 - loose.len() as f32 / spine.len() as f32;

    let mut lines = Vec::new();
    let mut ends_beside: HashMap<usize, Vec<End>> = HashMap::new();
    for (run, pixels) in runs.iter().enumerate() {
        let (pixels, mut points): (Vec<usize>, Vec<Vec2>) = pixels.iter().copied().unzip();
        if pixels.first() != pixels.last() {
            // The last of a run already bends a little.
            let trim = (0.2 * picture.depth[pixels[pixels.len() / 2]]).min(0.2 * pixels.len() as f32) as usize;
            points = points[trim..points.len() - trim].to_vec();
            for (is_start, pixel) in [(false, pixels[pixels.len() - 1]), (true, pixels[0])] {
                let point = points[points.len() - 1];
                let radius = picture.depth_at(point);
                let behind = points[points.len().saturating_sub((1.5 * radius) as usize + 4)];
                let end = End { run, is_start, point, heading: (point - behind).normalize_or_zero(), radius };
                if let Some(beside) = skeleton.links(pixel).find(|near| loose.contains(near)) {
                    ends_beside.entry(beside).or_default().push(end);
                }
                points.reverse();
            }
        }
        lines.push(points);
    }

    while let Some(seed) = loose.pop_first() {
        let (mut joint, mut next) = (vec![seed], 0);
        while let Some(&pixel) = joint.get(next) {
            joint.extend(skeleton.links(pixel).filter(|near| loose.remove(near)));
            next += 1;
        }
        let ends: Vec<_> = joint.iter().filter_map(|pixel| ends_beside.remove(pixel)).flatten().collect();
        let joint: Vec<_> = joint.into_iter().map(|pixel| picture.point(pixel)).collect();
        let meeting = match ends[..] {
            [] => None,
            [tip] => Some(carried_on(picture, tip)),
            _ => meeting_point(picture, &ends),
        };
        let deepest = joint.iter().copied().max_by_key(|&point| picture.depth_at(point).to_bits());
        let meeting = meeting.or(deepest).unwrap_or_default();
        if ends.is_empty() {
            lines.push(vec![meeting]);
        }
        for end in &ends {
            let line = &mut lines[end.run];
            line.insert(if end.is_start { 0 } else { line.len() }, meeting);
        }
        lines.extend(stubs(picture, &joint, &ends, meeting));
    }
    (lines, share_in_runs)
}

/// Lines to the parts of a joint that are too short for a run of their own, such as the left of t's bar.
fn stubs(picture: &Picture, joint: &[Vec2], ends: &[End], meeting: Vec2) -> Vec<Vec<Vec2>> {
    const MOST: usize = 10;
    let radii = ends.iter().map(|end| end.radius);
    let [thin, thick] =
        [f32::min, f32::max].map(|pick| radii.clone().reduce(pick).unwrap_or(picture.depth_at(meeting)));
    let mut drawn: Vec<_> = ends.iter().map(|end| [end.point, meeting]).chain([[meeting; 2]]).collect();
    let mut stubs = Vec::new();
    // A joint with more ends is noise, where this would take quadratic time.
    while ends.len() + stubs.len() < MOST {
        let length = |[from, to]: &[Vec2; 2]| from.distance(*to).to_bits();
        let stub_to = |&tip: &Vec2| drawn.iter().map(|&line| [nearest_on(line, tip), tip]).min_by_key(length);
        let tips = joint.iter().filter(|&&point| picture.depth_at(point) >= PEN * thin);
        let longest = tips.filter_map(stub_to).max_by_key(length);
        let Some(stub) = longest.filter(|[from, to]| from.distance(*to) > 0.9 * thick + 1.0) else { break };
        drawn.push(stub);
        stubs.push(stub.to_vec());
    }
    stubs
}

fn nearest_on([from, to]: [Vec2; 2], point: Vec2) -> Vec2 {
    from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0))
}

/// Chains of pixels that lie between parallel edges, each with the point midway. A loop ends as it starts.
fn runs(skeleton: &Skeleton<'_>, spine: &[usize]) -> Vec<Vec<(usize, Vec2)>> {
    let on_lines = spine.par_iter().filter(|&&pixel| skeleton.links(pixel).count() == 2);
    let mut plain: BTreeMap<_, _> =
        on_lines.filter_map(|&pixel| Some((pixel, between_parallel_edges(skeleton.picture, pixel)?))).collect();
    let mut runs = Vec::new();
    while let Some(seed) = plain.pop_first() {
        let mut run = vec![seed];
        for _ in 0..2 {
            while let Some(next) = skeleton.links(run[run.len() - 1].0).find_map(|near| plain.remove_entry(&near)) {
                run.push(next);
            }
            run.reverse();
        }
        if run.len() > 2 && skeleton.links(run[0].0).any(|near| near == run[run.len() - 1].0) {
            run.push(run[0]);
        }
        if run.len() as f32 > 2.0 + 0.3 * skeleton.picture.depth[seed.0] {
            runs.push(run);
        }
    }
    runs
}

/// The middle of the shortest chord through a pixel, if it meets both edges nearly square on.
fn between_parallel_edges(picture: &Picture, pixel: usize) -> Option<Vec2> {
    const DIRECTIONS: usize = 24;
    const SQUARE_ON: f32 = 0.94;
    let (point, depth) = (picture.point(pixel), picture.depth[pixel]);
    let edge = |direction: Vec2| {
        let ray = (0..16).map(|step| point + direction * ((depth - 1.5).max(0.0) + step as f32 * (0.5 + 0.08 * depth)));
        let (inside, outside) = ray.clone().zip(ray.skip(1)).find(|&(_, next)| picture.ink_at(next) < 0.0)?;
        let halve = |(inside, outside): (Vec2, Vec2), _| match inside.midpoint(outside) {
            middle if picture.ink_at(middle) < 0.0 => (inside, middle),
            middle => (middle, outside),
        };
        Some((0..5).fold((inside, outside), halve).0)
    };
    let directions = (0..DIRECTIONS).map(|i| Vec2::from_angle(PI * i as f32 / DIRECTIONS as f32));
    let chords = directions.filter_map(|across| Some((edge(across)?, edge(-across)?)));
    let (a, b) = chords.min_by_key(|(a, b)| a.distance_squared(*b).to_bits())?;
    let inwards = |edge: Vec2| {
        let slope = |axis: Vec2| picture.ink_at(edge + axis) - picture.ink_at(edge - axis);
        let ring = (0..4).map(|i| Vec2::from_angle(PI * i as f32 / 4.0));
        ring.map(|axis| axis * slope(axis * (1.0 + 0.1 * depth))).sum::<Vec2>().normalize_or_zero()
    };
    let across = (b - a).normalize_or_zero();
    (inwards(a).dot(across) > SQUARE_ON && inwards(b).dot(-across) > SQUARE_ON).then(|| a.midpoint(b))
}

/// As far as the pen can go straight on.
fn carried_on(picture: &Picture, tip: End) -> Vec2 {
    let steps = (1..(6.0 * tip.radius) as usize).map(|step| tip.point + tip.heading * step as f32);
    steps.take_while(|&point| picture.depth_at(point) >= PEN * tip.radius).last().unwrap_or(tip.point)
}

/// The point nearest to every end's line, drawn back into the ink where a sharp corner puts it outside.
fn meeting_point(picture: &Picture, ends: &[End]) -> Option<Vec2> {
    let middle = ends.iter().map(|end| end.point).sum::<Vec2>() / ends.len() as f32;
    // Least squares, with a slight pull towards the middle in case the lines are parallel.
    let (mut normal, mut pull) = (Mat2::IDENTITY * 0.01, Vec2::ZERO);
    for end in ends {
        let across = end.heading.perp();
        normal += Mat2::from_cols(across * across.x, across * across.y);
        pull += across * across.dot(end.point - middle);
    }
    let crossing = middle + normal.inverse() * pull;
    let radius = ends.iter().map(|end| end.radius).fold(f32::INFINITY, f32::min);
    let mut way_back = (0..=64).map(|step| crossing.lerp(middle, step as f32 / 64.0));
    way_back.find(|&point| picture.depth_at(point) >= PEN * radius)
}
