//! Mutation for text. Changing bytes seldom spells a number at the edge of its type, where most faults are.

const EDGES: &str = "0 -0.0 -1 1 2 3 0.5 90 -90 180 360 255 256 65535 4294967295 18446744073709551615 1e-320 1e-160 \
                     1e-40 1e-20 1e-9 1e-4 1e3 9e6 -9e6 9.9e7 -9.9e7 4e9 1e18 3e38 -3e38 1e160 1e308 -1e308 nan inf";

/// Half the time, swaps one number of `data[..size]` for an edge; else mutates as usual. Returns the new size.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let follows_gap = |at: usize| b" \t\n,:;[=".contains(&data[at - 1]);
    let starts: Vec<_> = (1..size).filter(|&at| matches!(data[at], b'0'..=b'9' | b'-') && follows_gap(at)).collect();
    if let Some(start) = random.choice(starts).filter(|_| random.bool()) {
        let len = data[start..size].iter().take_while(|byte| b"0123456789+-.e".contains(byte)).count();
        let edge = random.choice(EDGES.split(' ').collect::<Vec<_>>()).unwrap_or_default();
        let changed = [&data[..start], edge.as_bytes(), &data[start + len..size]].concat();
        if changed.len() <= max_size {
            data[..changed.len()].copy_from_slice(&changed);
            return changed.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}
