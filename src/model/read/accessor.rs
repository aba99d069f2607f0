//! The one reader of glTF's typed arrays.

use std::borrow::Cow;

use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, sparse::Sparse};
use gltf::json::validation::Checked::Valid;

use super::limits::size;
use super::{Result, Source, broken, ensure, item};

/// An array whose every element is known to lie within its data. Elements are converted as they are asked for.
pub struct Accessor<'a> {
    pub count: usize,
    width: usize,
    component: ComponentType,
    /// Turns normalised integers into fractions.
    divisor: Option<f32>,
    /// Empty if all is zero.
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that differ from `bytes`, by rising index.
    sparse: Vec<(u32, &'a [u8])>,
}

impl Source<'_> {
    /// Opens an accessor whose elements have one of `widths` components.
    pub fn accessor(&self, index: usize, widths: &[usize]) -> Result<Accessor<'_>> {
        self.accessor_over(index, widths, None)
    }

    /// As [`Source::accessor`], but `decoded(width)`, if given, supplies the numbers in place of a buffer view.
    pub fn accessor_over(
        &self,
        index: usize,
        widths: &[usize],
        decoded: Option<&dyn Fn(usize) -> Result<Vec<f32>>>,
    ) -> Result<Accessor<'_>> {
        let json = item(&self.document.accessors, index, "accessor")?;
        let open = || {
            let (Valid(GenericComponentType(component)), Valid(kind)) = (json.component_type, json.type_) else {
                return Err(broken("its type is unknown"));
            };
            let width = kind.multiplicity();
            ensure(widths.contains(&width), "its type does not suit its use")?;
            let divisor = if json.normalized { largest(component) } else { None };
            let (count, element) = (size(json.count), width * component.size());
            let mut accessor =
                Accessor { count, width, component, divisor, bytes: Cow::default(), stride: 0, sparse: Vec::new() };
            if let Some(decoded) = decoded {
                let numbers = decoded(width)?;
                let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
                let (count, component) = (numbers.len() / width, ComponentType::F32);
                return Ok(Accessor { count, component, bytes, stride: 4 * width, ..accessor });
            }
            if let Some(view) = json.buffer_view {
                let stride = item(&self.document.buffer_views, view.value(), "buffer view")?.byte_stride;
                accessor.stride = stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(element);
                ensure(accessor.stride >= element, "its elements overlap")?;
                let length =
                    count.checked_sub(1).map_or(0, |n| n.saturating_mul(accessor.stride).saturating_add(element));
                accessor.bytes = self.range(view.value(), json.byte_offset.map_or(0, size), length)?.into();
            }
            if let Some(sparse) = &json.sparse {
                accessor.sparse = self.sparse(sparse, count, element)?;
            }
            Ok(accessor)
        };
        open().map_err(|fault| fault.within(format_args!("accessor {index}")))
    }

    /// All of an accessor's numbers, which must be finite.
    pub fn numbers(&self, index: usize, width: usize) -> Result<Vec<f32>> {
        let accessor = self.accessor(index, &[width])?;
        self.rig_numbers.spend(accessor.count.saturating_mul(width))?;
        let numbers: Vec<f32> = (0..accessor.count).flat_map(|element| accessor.floats(element)).collect();
        let finite = numbers.iter().all(|number| number.is_finite());
        if finite { Ok(numbers) } else { Err(broken(format!("accessor {index} holds NaN or infinity"))) }
    }

    fn range(&self, view: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = item(&self.views, view, "buffer view")?.get(offset..offset.saturating_add(length));
        bytes.ok_or_else(|| broken(format!("it runs past the end of buffer view {view}")))
    }

    fn sparse(&self, sparse: &Sparse, elements: usize, element_bytes: usize) -> Result<Vec<(u32, &[u8])>> {
        let Sparse { indices, values, .. } = sparse;
        let Valid(IndexComponentType(component)) = indices.component_type else {
            return Err(broken("its sparse indices are of an unknown type"));
        };
        let count = size(sparse.count);
        let chunks = |view: usize, offset, each: usize| {
            self.range(view, size(offset), count.saturating_mul(each)).map(|bytes| bytes.chunks_exact(each))
        };
        let indices = chunks(indices.buffer_view.value(), indices.byte_offset, component.size())?;
        let values = chunks(values.buffer_view.value(), values.byte_offset, element_bytes)?;
        self.budget.spend(count.saturating_mul(size_of::<(u32, &[u8])>()))?;
        let mut pairs: Vec<_> = indices.map(unsigned).zip(values).collect();
        pairs.sort_by_key(|pair| pair.0);
        ensure(pairs.last().is_none_or(|last| (last.0 as usize) < elements), "a sparse index is out of range")?;
        Ok(pairs)
    }
}

impl Accessor<'_> {
    /// An element below `count`, cut to `N` numbers or filled up with ones.
    pub fn get<const N: usize>(&self, element: usize) -> [f32; N] {
        let mut numbers = [1.0; N];
        numbers.iter_mut().zip(self.floats(element)).for_each(|(slot, number)| *slot = number);
        numbers
    }

    /// Every element of a scalar accessor, as a vertex index.
    pub fn indices(&self) -> Result<Vec<u32>> {
        let integers = matches!(self.component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32);
        ensure(integers, "its indices are not unsigned integers")?;
        Ok((0..self.count).map(|element| unsigned(self.element(element))).collect())
    }

    fn element(&self, element: usize) -> &[u8] {
        let length = self.width * self.component.size();
        match self.sparse.binary_search_by_key(&element, |pair| pair.0 as usize) {
            Ok(found) => self.sparse[found].1,
            Err(_) if self.bytes.is_empty() => &[0; 64][..length],
            Err(_) => &self.bytes[element * self.stride..][..length],
        }
    }

    fn floats(&self, element: usize) -> impl Iterator<Item = f32> {
        self.element(element).chunks_exact(self.component.size()).map(|bytes| {
            let bits = unsigned(bytes);
            let number = match self.component {
                ComponentType::F32 => f32::from_bits(bits),
                ComponentType::I8 => f32::from(bits as i8),
                ComponentType::I16 => f32::from(bits as i16),
                ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits as f32,
            };
            self.divisor.map_or(number, |divisor| (number / divisor).max(-1.0))
        })
    }
}

fn unsigned(little_endian: &[u8]) -> u32 {
    match *little_endian {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => little_endian.iter().rev().fold(0, |high, &low| high << 8 | u32::from(low)),
    }
}

fn largest(component: ComponentType) -> Option<f32> {
    match component {
        ComponentType::I8 => Some(i8::MAX.into()),
        ComponentType::U8 => Some(u8::MAX.into()),
        ComponentType::I16 => Some(i16::MAX.into()),
        ComponentType::U16 => Some(u16::MAX.into()),
        ComponentType::U32 | ComponentType::F32 => None,
    }
}
