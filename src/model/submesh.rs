//! Meshes in their places, and the posing of their vertices.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, Mat3A, Vec3A};
use rayon::prelude::*;

use super::rig::Pose;
use super::{Paint, Shape};

/// Fewer vertices than this are not worth another thread.
const VERTICES_PER_TASK: usize = 16_384;

/// One glTF primitive, with only the vertices that its triangles use.
#[derive(Debug)]
pub(super) struct Mesh {
    pub shapes: Vec<Shape>,
    pub paint: Vec<Paint>,
    pub triangles: Vec<[u32; 3]>,
    pub material: usize,
    /// Whether each triangle has its own three vertices, in order, with its face's normal.
    pub faceted: bool,
    /// Joints and their weights, equally many for each vertex.
    pub influences: Vec<(u16, f32)>,
    /// For each morph target, what it adds to each vertex.
    pub targets: Vec<Vec<Shape>>,
}

/// One use of a mesh.
#[derive(Debug)]
pub(super) struct Submesh {
    pub mesh: Arc<Mesh>,
    pub node: usize,
    pub node_from_mesh: DAffine3,
    pub skin: Option<usize>,
    pub mirrored: bool,
    /// `None` if no playing clip moves it. Submeshes with equal values never move apart.
    pub mover: Option<usize>,
}

impl Submesh {
    pub fn len(&self) -> usize {
        self.mesh.shapes.len()
    }

    /// Anticlockwise from the front, once posed.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.mesh.triangles.iter().map(|&[a, b, c]| if self.mirrored { [a, c, b] } else { [a, b, c] })
    }

    fn pose(&self, pose: &Pose, out: &mut [Shape]) {
        let mesh = &*self.mesh;
        out.copy_from_slice(&mesh.shapes);
        for (target, &weight) in mesh.targets.iter().zip(&pose.nodes[self.node].weights) {
            if weight != 0.0 {
                let sums = bytemuck::cast_slice_mut::<_, f32>(out).iter_mut();
                sums.zip(bytemuck::cast_slice::<_, f32>(target)).for_each(|(sum, offset)| *sum += weight * offset);
            }
        }
        let shapes = out.par_iter_mut().with_min_len(VERTICES_PER_TASK);
        if let Some(skin) = self.skin {
            let joints = &pose.out_from_skinned[skin];
            shapes.zip(mesh.influences.par_chunks(mesh.influences.len() / self.len())).for_each(|(shape, pulls)| {
                let mut blend = Affine3A::ZERO;
                for &(joint, weight) in pulls {
                    blend.matrix3 += joints[usize::from(joint)].matrix3 * weight;
                    blend.translation += joints[usize::from(joint)].translation * weight;
                }
                transform(shape, &blend, &for_normals(blend.matrix3));
            });
        } else {
            let out_from_mesh = (pose.out_from_node[self.node] * self.node_from_mesh).as_affine3a();
            let normals = for_normals(out_from_mesh.matrix3);
            shapes.for_each(|shape| transform(shape, &out_from_mesh, &normals));
        }
        if mesh.faceted && (self.skin.is_some() || !mesh.targets.is_empty()) {
            for corners in out.as_chunks_mut::<3>().0 {
                let normal = face_normal(corners) * if self.mirrored { -1.0 } else { 1.0 };
                corners.iter_mut().for_each(|corner| corner.normal = normal.into());
            }
        }
    }
}

/// Writes the submeshes' vertices one submesh after another.
pub(super) fn write_shapes(submeshes: &[Submesh], pose: &Pose, mut out: &mut [Shape]) {
    for submesh in submeshes {
        submesh.pose(pose, out.split_off_mut(..submesh.len()).expect("there is room for every vertex"));
    }
}

pub(super) fn shapes(submeshes: &[Submesh], pose: &Pose) -> Vec<Shape> {
    let mut shapes = vec![Shape::default(); submeshes.iter().map(Submesh::len).sum()];
    write_shapes(submeshes, pose, &mut shapes);
    shapes
}

pub(super) fn face_normal(corners: &[Shape; 3]) -> Vec3A {
    let [a, b, c] = corners.map(|corner| Vec3A::from(corner.position));
    (b - a).normalize_or_zero().cross((c - a).normalize_or_zero()).normalize_or(Vec3A::Y)
}

/// The inverse transpose up to a positive factor, which exists for flattening matrices too.
fn for_normals(matrix: Mat3A) -> Mat3A {
    let largest = matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element();
    let m = matrix * largest.recip();
    let cofactors = Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
    cofactors * m.x_axis.dot(cofactors.x_axis).signum()
}

#[inline]
fn transform(shape: &mut Shape, points: &Affine3A, normals: &Mat3A) {
    shape.position = points.transform_point3a(shape.position.into()).into();
    shape.normal = (*normals * Vec3A::from(shape.normal)).normalize_or(Vec3A::Y).into();
}
