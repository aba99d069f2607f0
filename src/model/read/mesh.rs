//! From a glTF primitive to triangles.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use glam::{Vec3, Vec4};
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::accessor::Accessor;
use super::{Result, Source, broken, ensure, extension, item, limits};
use crate::model::submesh::{Mesh, face_normal};
use crate::model::{Paint, Shape};

/// How many triangles a primitive says it has; `None` for points and lines.
pub fn declared_triangles(source: &Source, primitive: &Primitive) -> Result<Option<usize>> {
    let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(Some(0)) };
    let corners = item(&source.document.accessors, primitive.indices.unwrap_or(positions).value(), "accessor")?.count;
    match primitive.mode {
        Valid(Mode::Triangles) => Ok(Some(limits::size(corners) / 3)),
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => Ok(Some(limits::size(corners).saturating_sub(2))),
        Valid(_) => Ok(None),
        _ => Err(broken("its mode is unknown")),
    }
}

/// Reads a primitive whose [`declared_triangles`] are within the limit.
pub fn read(source: &Source, primitive: &Primitive) -> Result<Mesh> {
    let mut reader = Reader { source, primitive, draco: Draco::decode(source, primitive)?, kept: Vec::new(), count: 0 };
    let positions = reader.open(Semantic::Positions, &[3])?.ok_or_else(|| broken("it has no positions"))?;
    reader.count = positions.count;
    let mut triangles = reader.triangles()?;
    let normals = reader.attribute(Semantic::Normals, &[3])?;
    reader.keep(triangles.as_flattened_mut(), normals.is_none())?;
    let targets = primitive.targets.as_deref().unwrap_or_default();
    source
        .budget
        .spend(reader.kept.len().saturating_mul(size_of::<Paint>() + (1 + targets.len()) * size_of::<Shape>()))?;

    let mut shapes = reader.shapes(Some(&positions), normals.as_ref());
    ensure(shapes.iter().all(|shape| Vec3::from(shape.position).is_finite()), "a position is NaN or infinite")?;
    for triangle in &triangles {
        for &corner in triangle {
            if Vec3::from(shapes[corner as usize].normal).try_normalize().is_none() {
                shapes[corner as usize].normal = face_normal(&triangle.map(|i| shapes[i as usize])).into();
            }
        }
    }
    let materials = &source.document.materials;
    let material = primitive.material.map(|index| item(materials, index.value(), "material").map(|_| index.value()));
    Ok(Mesh {
        shapes,
        paint: reader.paint()?,
        triangles,
        material: material.transpose()?.unwrap_or(materials.len()),
        faceted: normals.is_none(),
        influences: reader.influences()?,
        targets: targets.iter().map(|target| reader.target(target)).collect::<Result<_>>()?,
    })
}

struct Draco {
    mesh: draco_core::Mesh,
    attributes: HashMap<String, u32>,
}

impl Draco {
    fn decode(source: &Source, primitive: &Primitive) -> Result<Option<Self>> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Json {
            buffer_view: usize,
            attributes: HashMap<String, u32>,
        }
        let others = primitive.extensions.as_ref().map(|extensions| &extensions.others);
        let Some(json) = extension::<Json>(others, "KHR_draco_mesh_compression")? else { return Ok(None) };
        // The declared count has been checked against the limit, so the stream may not stray far from it.
        let faces = 2 * declared_triangles(source, primitive)?.unwrap_or(0) as u64 + 1024;
        let ceilings = DecodeLimits::default()
            .with_max_faces(faces)
            .with_max_points(3 * faces)
            .with_max_decoded_bytes((512 * faces).min(limits::DATA_BYTES.0 as u64 / 2));
        let bytes = item(&source.views, json.buffer_view, "buffer view")?;
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(ceilings), &mut mesh)
            .map_err(|error| broken(error).within("its Draco data is damaged"))?;
        Ok(Some(Self { mesh, attributes: json.attributes }))
    }
}

struct Reader<'a> {
    source: &'a Source<'a>,
    primitive: &'a Primitive,
    draco: Option<Draco>,
    /// How many vertices the file has.
    count: usize,
    /// For each of the mesh's vertices, its index in the file.
    kept: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn open(&self, semantic: Semantic, widths: &[usize]) -> Result<Option<Accessor<'a>>> {
        let name = semantic.to_string();
        let Some(index) = self.primitive.attributes.get(&Valid(semantic)) else { return Ok(None) };
        let Some((mesh, &id)) = self.draco.as_ref().and_then(|draco| Some((&draco.mesh, draco.attributes.get(&name)?)))
        else {
            return self.source.accessor(index.value(), widths).map(Some);
        };
        let decoded = |width: usize| {
            let attribute = mesh.attribute_by_unique_id(id).ok_or_else(|| broken("its Draco data is missing"))?;
            self.source.budget.spend(mesh.num_points().saturating_mul(4 * width))?;
            Ok(attribute.read_f32s(mesh.num_points(), width))
        };
        self.source.accessor_over(index.value(), widths, Some(&decoded)).map(Some)
    }

    fn attribute(&self, semantic: Semantic, widths: &[usize]) -> Result<Option<Accessor<'a>>> {
        self.open(semantic, widths)?.map(|accessor| self.complete(accessor)).transpose()
    }

    fn complete(&self, accessor: Accessor<'a>) -> Result<Accessor<'a>> {
        ensure(accessor.count >= self.count, "an attribute has fewer values than there are positions")
            .map(|()| accessor)
    }

    fn triangles(&self) -> Result<Vec<[u32; 3]>> {
        if let Some(draco) = &self.draco {
            return Ok(draco.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect());
        }
        let corners = match self.primitive.indices {
            Some(index) => self.source.accessor(index.value(), &[1])?.indices()?,
            None => (0..self.count as u32).collect(),
        };
        Ok(match self.primitive.mode {
            Valid(Mode::TriangleStrip) => {
                corners.windows(3).enumerate().map(|(i, c)| [c[0], c[1 + i % 2], c[2 - i % 2]]).collect()
            }
            Valid(Mode::TriangleFan) => corners.windows(3).map(|c| [c[1], c[2], corners[0]]).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }

    /// Renumbers the corners over the vertices that they use, as primitives often share one large array.
    fn keep(&mut self, corners: &mut [u32], faceted: bool) -> Result<()> {
        let (first, last) = corners.iter().fold((u32::MAX, 0), |(min, max), &c| (min.min(c), max.max(c)));
        ensure(first <= last && (last as usize) < self.count, "a vertex index is out of range")?;
        let span = (last - first) as usize + 1;
        self.source.budget.spend(span.saturating_add(4 * corners.len()))?;
        // Zero is "not yet", which leaves the untouched pages of a wide span unmapped.
        let mut numbers = vec![0u32; span];
        for corner in corners {
            let number = &mut numbers[(*corner - first) as usize];
            if faceted || *number == 0 {
                self.kept.push(*corner as usize);
                *number = self.kept.len() as u32;
            }
            *corner = *number - 1;
        }
        limits::VERTICES.check(self.kept.len())
    }

    fn each<T>(&self, vertex: impl Fn(usize) -> T) -> Vec<T> {
        self.kept.iter().map(|&index| vertex(index)).collect()
    }

    fn shapes(&self, positions: Option<&Accessor>, normals: Option<&Accessor>) -> Vec<Shape> {
        self.each(|i| Shape {
            position: positions.map_or([0.0; 3], |positions| positions.get(i)),
            normal: normals.map_or([0.0; 3], |normals| finite(normals.get(i))),
        })
    }

    fn target(&self, target: &MorphTarget) -> Result<Vec<Shape>> {
        let [positions, normals] = [target.positions, target.normals]
            .map(|index| index.map(|index| self.complete(self.source.accessor(index.value(), &[3])?)).transpose());
        let offsets = self.shapes(positions?.as_ref(), normals?.as_ref());
        ensure(offsets.iter().all(|shape| Vec3::from(shape.position).is_finite()), "a morph is NaN or infinite")?;
        Ok(offsets)
    }

    fn paint(&self) -> Result<Vec<Paint>> {
        let first = self.attribute(Semantic::TexCoords(0), &[2])?;
        let second = self.attribute(Semantic::TexCoords(1), &[2])?;
        let colours = self.attribute(Semantic::Colors(0), &[3, 4])?;
        Ok(self.each(|i| {
            let uv = first.as_ref().map_or([0.0; 2], |uvs| finite(uvs.get(i)));
            let uv2 = second.as_ref().map_or(uv, |uvs| finite(uvs.get(i)));
            let colour = colours.as_ref().map_or(Vec4::ONE, |colours| colours.get(i).into());
            Paint { uv, uv2, colour: (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8) }
        }))
    }

    fn influences(&self) -> Result<Vec<(u16, f32)>> {
        let mut sets = Vec::new();
        while let Some(joints) = self.attribute(Semantic::Joints(sets.len() as u32), &[4])?
            && let Some(weights) = self.attribute(Semantic::Weights(sets.len() as u32), &[4])?
        {
            sets.push((joints, weights));
        }
        if sets.is_empty() {
            return Ok(Vec::new());
        }
        self.source.budget.spend(self.kept.len().saturating_mul(sets.len() * size_of::<[(u16, f32); 4]>()))?;
        let mut influences = Vec::with_capacity(self.kept.len() * sets.len() * 4);
        for &index in &self.kept {
            let start = influences.len();
            for (joints, weights) in &sets {
                let pulls = joints.get::<4>(index).into_iter().zip(finite(weights.get::<4>(index)));
                // Exporters leave any number in the joints that have no weight.
                influences
                    .extend(pulls.map(|(joint, weight)| if weight > 0.0 { (joint as u16, weight) } else { (0, 0.0) }));
            }
            let pulls = &mut influences[start..];
            let total: f32 = pulls.iter().map(|pull| pull.1).sum();
            if total > 0.0 { pulls.iter_mut().for_each(|pull| pull.1 /= total) } else { pulls[0].1 = 1.0 }
        }
        Ok(influences)
    }
}

/// Exporters write NaN for the normals and texture coordinates of slivers, which is no reason to refuse a model.
fn finite<const N: usize>(numbers: [f32; N]) -> [f32; N] {
    numbers.map(|number| if number.is_finite() { number } else { 0.0 })
}
