//! What can be known of the shaders without a GPU.

use std::collections::BTreeSet;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, Handle, Module, Type, TypeInner};

use super::earth::{buildings, patches, prisms};
use super::shaders::{self, Shader};
use super::{crowd, frame, materials, meshes, segments, sort, trails};
use crate::formats::buildings::BuildingVertex;
use crate::{model, motion, swarm};

fn parse(shader: &Shader) -> Module {
    let source = shader.source();
    naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)))
}

#[test]
fn every_entry_point_is_valid_and_translates_to_metal_and_hlsl() {
    for shader in shaders::ALL {
        let module = parse(shader);
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::SHADER_FLOAT16_IN_FLOAT32 | Capabilities::default())
                .validate(&module)
                .expect(shader.name);
        for (entry, value) in module.entry_points.iter().flat_map(|entry| [(entry, 0.0), (entry, 1.0)]) {
            let values = module.overrides.iter().map(|(_, it)| (it.name.clone().unwrap(), value)).collect();
            let (module, info) = process_overrides(&module, &info, Some((entry.stage, &entry.name)), &values).unwrap();
            let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
            let (_, metal) = msl::write_string(&module, &info, &metal, &Default::default()).expect(shader.name);
            let hlsl = hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
                .write(&module, &info, None)
                .expect(shader.name);
            let are_written = metal.entry_point_names[0].is_ok() && hlsl.entry_point_names[0].is_ok();
            assert!(are_written, "{} of {}", entry.name, shader.name);
        }
    }
}

/// The struct that a buffer's type is or holds, and those within it.
fn structs_in(module: &Module, ty: Handle<Type>) -> Vec<&Type> {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => structs_in(module, *base),
        TypeInner::Struct { members, .. } => {
            members.iter().flat_map(|member| structs_in(module, member.ty)).chain([&module.types[ty]]).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_struct_in_a_buffer_is_laid_out_as_rust_has_it() {
    let mut seen = BTreeSet::new();
    for module in shaders::ALL.iter().map(parse) {
        let buffers = module.global_variables.iter().filter(|(_, it)| it.space != AddressSpace::WorkGroup);
        for Type { name, inner } in buffers.flat_map(|(_, buffer)| structs_in(&module, buffer.ty)) {
            let (Some(name), TypeInner::Struct { members, span }) = (name, inner) else { unreachable!() };
            let fields: Vec<_> = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize)).collect();
            let (size, in_rust) = match name.as_str() {
                "Frame" => frame::FrameUniform::LAYOUT,
                "Sorting" => sort::SortUniform::LAYOUT,
                "Draw" => sort::Draw::LAYOUT,
                "Sampling" => crowd::SamplingUniform::LAYOUT,
                "Clock" => segments::ClockUniform::LAYOUT,
                "MotionSegment" => motion::MotionSegment::LAYOUT,
                "Part" => materials::PartUniform::LAYOUT,
                "MapTransform" => materials::MapTransform::LAYOUT,
                "Ring" => trails::RingUniform::LAYOUT,
                "Globe" => patches::Globe::LAYOUT,
                "Town" => buildings::Town::LAYOUT,
                "View" => model::View::LAYOUT,
                "Point" => swarm::TrailPoint::LAYOUT,
                "Position" => swarm::Position::LAYOUT,
                // Rust only makes room for these.
                "Sprite" => (sort::SPRITE_BYTES, &fields[..]),
                "Tally" => (sort::Draw::offset(1) as usize, &fields[..]),
                "Batch" => (112, &[("count", 0), ("number", 4), ("segments", segments::HEADER_BYTES)][..]),
                "Patch" => (12, &[("range_count", 0), ("item_count", 4), ("words", 8)][..]),
                _ => panic!("{name} has no counterpart in Rust"),
            };
            let in_rust: Vec<_> = in_rust.iter().copied().filter(|field| field.0 != "padding").collect();
            assert_eq!((*span as usize, &fields), (size, &in_rust), "{name}");
            seen.insert(name.clone());
        }
    }
    assert_eq!(seen.len(), 18);
}

#[test]
fn every_vertex_input_reads_the_field_of_its_name() {
    let [shapes, paints] = meshes::VERTEX_BUFFERS.map(Option::unwrap);
    for (shader, buffer, (_, fields)) in [
        (shaders::MESH, shapes, model::Shape::LAYOUT),
        (shaders::MESH, paints, model::Paint::LAYOUT),
        (shaders::GROUND, patches::INSTANCES, patches::Instance::LAYOUT),
        (shaders::BUILDINGS, buildings::VERTICES, BuildingVertex::LAYOUT),
        (shaders::PRISMS, prisms::VERTICES, prisms::Vertex::LAYOUT),
    ] {
        let module = parse(&shader);
        let arguments = &module.entry_points.iter().find(|entry| entry.name == "vertex").unwrap().function.arguments;
        let inputs = arguments.iter().flat_map(|argument| match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => members.iter().map(|it| (&it.name, &it.binding)).collect(),
            _ => vec![(&argument.name, &argument.binding)],
        });
        for attribute in buffer.attributes {
            let is_it = |binding: &_| matches!(binding, &Some(Binding::Location { location, .. }) if location == attribute.shader_location);
            let name = inputs.clone().find(|input| is_it(input.1)).unwrap().0.as_deref().unwrap();
            // `uv_sets` spans two fields.
            let field = (name.trim_end_matches("_sets"), attribute.offset as usize);
            assert!(fields.contains(&field), "{field:?} of {}", shader.name);
        }
    }
}
