/// Defines a struct that a shader reads. A test compares its fields, but for `padding`, with the shader's.
macro_rules! wgsl_struct {
    ($(#[$about:meta])* $shown:vis struct $name:ident { $($(#[$doc:meta])* $open:vis $field:ident: $kind:ty,)+ }) => {
        $(#[$about])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $shown struct $name { $($(#[$doc])* $open $field: $kind,)+ }

        #[cfg(test)]
        impl $name {
            /// Its size, and each field's name and offset.
            pub(crate) const LAYOUT: (usize, &[(&str, usize)]) =
                (size_of::<Self>(), &[$((stringify!($field), std::mem::offset_of!(Self, $field))),+]);
        }
    };
}
