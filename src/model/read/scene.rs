//! Flattening the default scene into submeshes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::DAffine3;
use gltf::json;

use super::{ModelFault, Result, Source, broken, ensure, extension, item, limits, mesh};
use crate::job::{Warning, WarningKind};
use crate::model::clip::Property;
use crate::model::rig::{NodeState, Rig};
use crate::model::submesh::{Mesh, Submesh};

/// A primitive as one node shows it.
struct Placing<'a> {
    node: usize,
    /// The indices of the glTF mesh and of the primitive within it.
    key: (usize, usize),
    primitive: &'a json::mesh::Primitive,
    instances: Arc<[DAffine3]>,
}

/// Every submesh of the scene, the moving ones last.
pub fn flatten(source: &Source, rig: &Rig, warnings: &mut Vec<Warning>) -> Result<Vec<Submesh>> {
    let rest = rig.rest(DAffine3::IDENTITY);
    let motion = AnimatedNodes::of(rig);
    let mut meshes: HashMap<_, Arc<Mesh>> = HashMap::new();
    let mut submeshes = Vec::new();
    let (mut vertices, mut triangles) = (0usize, 0usize);
    for Placing { node, key, primitive, instances } in placings(source, rig, warnings)? {
        let mesh = match meshes.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(mesh::read(source, primitive).map_err(in_primitive(key))?.into()),
        };
        vertices = vertices.saturating_add(mesh.shapes.len().saturating_mul(instances.len()));
        triangles = triangles.saturating_add(mesh.triangles.len().saturating_mul(instances.len()));
        limits::VERTICES.check(vertices)?;
        limits::TRIANGLES.check(triangles)?;
        // Each use costs this again whenever it is posed.
        let deforming = mesh.influences.len() + mesh.targets.len() * mesh.shapes.len();
        source.budget.spend(deforming.saturating_mul(4 * instances.len()))?;

        let skin = if mesh.influences.is_empty() { None } else { source.document.nodes[node].skin.map(|i| i.value()) };
        let mut skinned_mirror = None;
        if let Some(skin) = skin {
            let joints = item(&rest.out_from_skinned, skin, "skin")?;
            let known = mesh.influences.iter().all(|pull| usize::from(pull.0) < joints.len());
            ensure(known, "it names a joint that its skin lacks").map_err(in_primitive(key))?;
            skinned_mirror = Some(joints[usize::from(mesh.influences[0].0)].matrix3.determinant() < 0.0);
        }
        let mover = match skin {
            _ if motion.morphs[node] && !mesh.targets.is_empty() => Some(node),
            Some(skin) => motion.skins[skin].then_some(rig.nodes.len() + skin),
            None => motion.movers[node],
        };
        submeshes.extend(instances.iter().map(|&node_from_mesh| {
            let rigid_mirror = (rest.out_from_node[node] * node_from_mesh).matrix3.determinant() < 0.0;
            let mirrored = skinned_mirror.unwrap_or(rigid_mirror);
            Submesh { mesh: mesh.clone(), node, node_from_mesh, skin, mirrored, mover }
        }));
    }
    submeshes.sort_by_key(|submesh| (submesh.mover, submesh.mesh.material));
    if submeshes.is_empty() { Err(ModelFault::Empty) } else { Ok(submeshes) }
}

fn in_primitive((mesh, primitive): (usize, usize)) -> impl Fn(ModelFault) -> ModelFault {
    move |fault| fault.within(format_args!("mesh {mesh}, primitive {primitive}"))
}

/// Lists what is to be read, so that too large a scene is refused before any of it is.
fn placings<'a>(source: &Source<'a>, rig: &Rig, warnings: &mut Vec<Warning>) -> Result<Vec<Placing<'a>>> {
    let document = source.document;
    let mut shown = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        for &root in &item(&document.scenes, document.scene, "scene")?.nodes {
            item(&shown, root, "node")?;
            shown[root] = true;
        }
    }
    let mut placings = Vec::new();
    let (mut submeshes, mut triangles, mut skipped) = (0usize, 0usize, 0);
    for &(node, parent) in &rig.tree {
        shown[node] |= parent.is_some_and(|parent| shown[parent]);
        if !shown[node] {
            continue;
        }
        let Some(mesh) = document.nodes[node].mesh.map(|mesh| mesh.value()) else { continue };
        let instances = instances(source, &document.nodes[node]).map_err(|f| f.within(format_args!("node {node}")))?;
        let primitives = &item(&document.meshes, mesh, "mesh")?.primitives;
        submeshes = submeshes.saturating_add(primitives.len().max(1).saturating_mul(instances.len()));
        limits::SUBMESHES.check(submeshes)?;
        for (index, primitive) in primitives.iter().enumerate() {
            let key = (mesh, index);
            match mesh::declared_triangles(source, primitive).map_err(in_primitive(key))? {
                None => skipped += 1,
                Some(0) => {}
                Some(count) => {
                    triangles = triangles.saturating_add(count.saturating_mul(instances.len()));
                    limits::TRIANGLES.check(triangles)?;
                    placings.push(Placing { node, key, primitive, instances: instances.clone() });
                }
            }
        }
    }
    if skipped > 0 {
        warnings
            .push(WarningKind::Skipped.of(format!("points and lines are not drawn (primitives left out: {skipped})")));
    }
    Ok(placings)
}

/// Where a node's mesh stands within it: once, or as EXT_mesh_gpu_instancing says. Never empty.
fn instances(source: &Source, node: &json::Node) -> Result<Arc<[DAffine3]>> {
    #[derive(serde::Deserialize)]
    struct Instancing {
        attributes: HashMap<String, usize>,
    }
    let others = node.extensions.as_ref().map(|extensions| &extensions.others);
    let mut states = vec![NodeState::default()];
    if let Some(Instancing { attributes }) = extension(others, "EXT_mesh_gpu_instancing")? {
        let mut count = None;
        let columns = [
            ("TRANSLATION", Property::Translation, 3),
            ("ROTATION", Property::Rotation, 4),
            ("SCALE", Property::Scale, 3),
        ];
        for (name, property, width) in columns {
            let Some(&index) = attributes.get(name) else { continue };
            let rows = source.accessor(index, &[width])?.count;
            limits::SUBMESHES.check(rows)?;
            if rows == 0 || *count.get_or_insert(rows) != rows {
                return Err(broken("its instances' attributes are empty or differ in number"));
            }
            states.resize(rows, NodeState::default());
            for (state, row) in states.iter_mut().zip(source.numbers(index, width)?.chunks(width)) {
                state.numbers(property).copy_from_slice(row);
            }
        }
    }
    Ok(states.iter().map(NodeState::parent_from_node).collect())
}

/// What the playing clips move.
struct AnimatedNodes {
    /// For each node, the nearest animated one among it and its ancestors.
    movers: Vec<Option<usize>>,
    morphs: Vec<bool>,
    skins: Vec<bool>,
}

impl AnimatedNodes {
    fn of(rig: &Rig) -> Self {
        let (mut movers, mut morphs) = (vec![None; rig.nodes.len()], vec![false; rig.nodes.len()]);
        for channel in rig.playing().flat_map(|clip| &clip.channels) {
            match channel.property {
                Property::Weights => morphs[channel.node] = true,
                _ => movers[channel.node] = Some(channel.node),
            }
        }
        for &(node, parent) in &rig.tree {
            movers[node] = movers[node].or(parent.and_then(|parent| movers[parent]));
        }
        let skins = rig.skins.iter().map(|skin| skin.iter().any(|joint| movers[joint.node].is_some())).collect();
        Self { movers, morphs, skins }
    }
}
