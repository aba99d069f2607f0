//! The node tree and skins, and where clips put them.

use glam::{Affine3A, DAffine3, Vec3};

use super::clip::{Clip, Property, rotation};

/// A node's local transform and morph weights: what animation can change.
#[derive(Clone, Debug)]
pub(super) struct NodeState {
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
    /// One for each morph target of the node's mesh.
    pub weights: Vec<f32>,
    /// Takes the place of translation, rotation and scale.
    pub matrix: Option<DAffine3>,
}

impl Default for NodeState {
    fn default() -> Self {
        Self {
            translation: [0.0; 3],
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: [1.0; 3],
            weights: Vec::new(),
            matrix: None,
        }
    }
}

impl NodeState {
    pub fn numbers(&mut self, property: Property) -> &mut [f32] {
        match property {
            Property::Translation => &mut self.translation,
            Property::Rotation => &mut self.rotation,
            Property::Scale => &mut self.scale,
            Property::Weights => &mut self.weights,
        }
    }

    pub fn parent_from_node(&self) -> DAffine3 {
        self.matrix.unwrap_or_else(|| {
            let [scale, translation] = [self.scale, self.translation].map(|v| Vec3::from(v).as_dvec3());
            DAffine3::from_scale_rotation_translation(scale, rotation(&self.rotation), translation)
        })
    }
}

#[derive(Debug)]
pub(super) struct Joint {
    pub node: usize,
    pub node_from_mesh: DAffine3,
}

#[derive(Debug)]
pub(super) struct Rig {
    /// By the file's node index.
    pub nodes: Vec<NodeState>,
    /// Every node with its parent, which is listed before it.
    pub tree: Vec<(usize, Option<usize>)>,
    pub skins: Vec<Vec<Joint>>,
    pub clips: Vec<Clip>,
}

/// The rig at one moment, in some frame called `out`.
pub(super) struct Pose {
    pub nodes: Vec<NodeState>,
    pub out_from_node: Vec<DAffine3>,
    /// By skin and joint.
    pub out_from_skinned: Vec<Vec<Affine3A>>,
}

impl Rig {
    pub fn rest(&self, out_from_model: DAffine3) -> Pose {
        self.pose(out_from_model, None)
    }

    /// Plays each clip, looping, to its time.
    pub fn pose<'a>(&self, out_from_model: DAffine3, clips: impl IntoIterator<Item = (&'a Clip, f64)>) -> Pose {
        let mut nodes = self.nodes.clone();
        for (clip, time_s) in clips {
            let time_s = if clip.duration_s > 0.0 { time_s.rem_euclid(clip.duration_s) } else { 0.0 };
            for channel in &clip.channels {
                channel.sample(time_s as f32, nodes[channel.node].numbers(channel.property));
            }
        }
        let mut out_from_node = vec![out_from_model; nodes.len()];
        for &(node, parent) in &self.tree {
            out_from_node[node] = out_from_node[parent.unwrap_or(node)] * nodes[node].parent_from_node();
        }
        let joint = |joint: &Joint| (out_from_node[joint.node] * joint.node_from_mesh).as_affine3a();
        let out_from_skinned = self.skins.iter().map(|skin| skin.iter().map(joint).collect()).collect();
        Pose { nodes, out_from_node, out_from_skinned }
    }

    pub fn playing(&self) -> impl Iterator<Item = &Clip> {
        self.clips.iter().filter(|clip| clip.plays)
    }
}
