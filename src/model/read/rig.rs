//! Reading nodes, skins and animations.

use std::collections::HashSet;

use glam::{DAffine3, Mat4};
use gltf::json::{self, validation::Checked::Valid};

use super::document::{self, Animation};
use super::{Result, Source, broken, each, ensure, item};
use crate::job::{Warning, WarningKind};
use crate::model::clip::{Channel, Clip, Interpolation, Property};
use crate::model::rig::{Joint, NodeState, Rig};

pub fn read(source: &Source, warnings: &mut Vec<Warning>) -> Result<Rig> {
    let document = source.document;
    let mut states = each(&document.nodes, "node", |node| node_state(source, node))?;
    let skins = each(&document.skins, "skin", |skin| joints(source, skin))?;
    let mut clips = each(&document.animations, "animation", |animation| clip(source, animation, &mut states))?;

    let mut driven = HashSet::new();
    for clip in &mut clips {
        let targets = || clip.channels.iter().map(|channel| (channel.node, channel.property));
        clip.plays = !targets().any(|target| driven.contains(&target));
        if clip.plays {
            driven.extend(targets());
        }
        // Exporters key every property of every node; those that stay at rest need no work in each frame.
        clip.channels.retain(|channel| {
            let rest = states[channel.node].numbers(channel.property);
            channel.interpolation == Interpolation::Cubic || channel.values.chunks(rest.len()).any(|key| key != rest)
        });
    }
    let resting = clips.iter().filter(|clip| !clip.plays).count();
    if resting > 0 {
        let all = clips.len();
        let text = format!("not playing {resting} of {all} animations, as an earlier one moves the same parts");
        warnings.push(WarningKind::Skipped.of(text));
    }
    Ok(Rig { nodes: states, tree: tree(&document.nodes)?, skins, clips })
}

fn affine(columns: &[f32]) -> DAffine3 {
    DAffine3::from_mat4(Mat4::from_cols_slice(columns).as_dmat4())
}

fn node_state(source: &Source, node: &json::Node) -> Result<NodeState> {
    let mut weights = Vec::new();
    if let Some(mesh) = node.mesh {
        let mesh = item(&source.document.meshes, mesh.value(), "mesh")?;
        let targets = mesh.primitives.first().and_then(|first| first.targets.as_ref()).map_or(0, Vec::len);
        source.rig_numbers.spend(targets)?;
        let given = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten();
        weights = given.copied().chain(std::iter::repeat(0.0)).take(targets).collect();
    }
    Ok(NodeState {
        translation: node.translation.unwrap_or([0.0; 3]),
        rotation: node.rotation.unwrap_or_default().0,
        scale: node.scale.unwrap_or([1.0; 3]),
        weights,
        matrix: node.matrix.map(|columns| affine(&columns)).filter(|matrix| *matrix != DAffine3::IDENTITY),
    })
}

fn tree(nodes: &[json::Node]) -> Result<Vec<(usize, Option<usize>)>> {
    let children = |node: usize| nodes[node].children.iter().flatten().map(|child| child.value());
    let mut has_parent = vec![false; nodes.len()];
    for child in (0..nodes.len()).flat_map(children) {
        if *item(&has_parent, child, "node")? {
            return Err(broken(format!("node {child} has two parents")));
        }
        has_parent[child] = true;
    }
    let mut tree: Vec<_> = (0..nodes.len()).filter(|&node| !has_parent[node]).map(|root| (root, None)).collect();
    let mut done = 0;
    while let Some(&(parent, _)) = tree.get(done) {
        tree.extend(children(parent).map(|child| (child, Some(parent))));
        done += 1;
    }
    ensure(tree.len() == nodes.len(), "its nodes form a cycle").map(|()| tree)
}

fn joints(source: &Source, skin: &json::Skin) -> Result<Vec<Joint>> {
    let matrices = skin.inverse_bind_matrices.map(|index| source.numbers(index.value(), 16)).transpose()?;
    ensure(matrices.as_ref().is_none_or(|all| all.len() >= 16 * skin.joints.len()), "it has too few matrices")?;
    let joint = |(index, node): (usize, &json::Index<json::Node>)| {
        item(&source.document.nodes, node.value(), "node")?;
        let node_from_mesh = matrices.as_ref().map_or(DAffine3::IDENTITY, |all| affine(&all[16 * index..]));
        Ok(Joint { node: node.value(), node_from_mesh })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

fn clip(source: &Source, animation: &Animation, states: &mut [NodeState]) -> Result<Clip> {
    let channels = each(&animation.channels, "channel", |json| channel(source, animation, json, states))?;
    let channels: Vec<_> = channels.into_iter().flatten().collect();
    let duration_s = channels.iter().filter_map(|channel| channel.times_s.last().copied()).fold(0.0, f32::max);
    Ok(Clip { name: animation.name.clone(), duration_s: duration_s.into(), plays: false, channels })
}

/// `None` for a channel that moves nothing we draw.
fn channel(
    source: &Source,
    animation: &Animation,
    json: &document::Channel,
    states: &mut [NodeState],
) -> Result<Option<Channel>> {
    let (node, property, accessor_width) = match (json.target.node, json.target.path.as_str()) {
        (Some(node), "translation") => (node, Property::Translation, 3),
        (Some(node), "rotation") => (node, Property::Rotation, 4),
        (Some(node), "scale") => (node, Property::Scale, 3),
        (Some(node), "weights") => (node, Property::Weights, 1),
        _ => return Ok(None),
    };
    item(states, node, "node")?;
    let state = &mut states[node];
    // glTF forbids animating a node that has a matrix, but such files exist.
    if property != Property::Weights
        && let Some(matrix) = state.matrix.take()
    {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        (state.scale, state.translation) = (scale.as_vec3().into(), translation.as_vec3().into());
        state.rotation = rotation.as_quat().into();
    }
    let sampler = item(&animation.samplers, json.sampler, "sampler")?;
    let (interpolation, rows) = match sampler.interpolation {
        Valid(json::animation::Interpolation::Step) => (Interpolation::Step, 1),
        Valid(json::animation::Interpolation::Linear) => (Interpolation::Linear, 1),
        Valid(json::animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
        _ => return Err(broken("its interpolation is unknown")),
    };
    let times_s = source.numbers(sampler.input.value(), 1)?;
    let expected = times_s.len().saturating_mul(rows * state.numbers(property).len());
    if expected == 0 {
        return Ok(None);
    }
    let values = source.numbers(sampler.output.value(), accessor_width)?;
    ensure(times_s.is_sorted(), "its times go backwards")?;
    ensure(values.len() == expected, "its values do not match its times in number")?;
    Ok(Some(Channel { node, property, interpolation, times_s, values }))
}
