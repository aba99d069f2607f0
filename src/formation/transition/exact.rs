//! The assignment problem, solved exactly by shortest augmenting paths: for small blocks only.

const NONE: usize = usize::MAX;

/// For a square matrix of costs, row by row, the row that each column is given to.
pub(super) fn cheapest_rows(costs: &[f32], size: usize) -> Vec<usize> {
    let row_costs = |row: usize| &costs[row * size..][..size];
    let mut prices = row_costs(0).to_vec();
    for row in 1..size {
        prices.iter_mut().zip(row_costs(row)).for_each(|(price, &cost)| *price = price.min(cost));
    }
    let (mut row_of, mut column_of) = (vec![NONE; size], vec![NONE; size]);
    let (mut distances, mut via) = (vec![0.0_f32; size], vec![0_u32; size]);
    // The prices, but minus infinity for columns whose distance is settled, so that loops need no branch.
    let mut open_prices = prices.clone();
    let mut settled = Vec::with_capacity(size);

    for new_row in 0..size {
        distances.fill(f32::INFINITY);
        let (mut row, mut offset) = (new_row, 0.0);
        let (mut column, reach) = loop {
            for (((distance, via), cost), price) in
                distances.iter_mut().zip(&mut via).zip(row_costs(row)).zip(&open_prices)
            {
                let through_row = offset + cost - price;
                let shorter = through_row < *distance;
                *via = if shorter { row as u32 } else { *via };
                *distance = if shorter { through_row } else { *distance };
            }
            let (column, reach) = least(&distances);
            if row_of[column] == NONE {
                break (column, reach);
            }
            settled.push((column, reach));
            (distances[column], open_prices[column]) = (f32::INFINITY, f32::NEG_INFINITY);
            row = row_of[column];
            offset = reach - (row_costs(row)[column] - prices[column]);
        };
        for (column, distance) in settled.drain(..) {
            prices[column] -= reach - distance;
            open_prices[column] = prices[column];
        }
        while column != NONE {
            row_of[column] = via[column] as usize;
            column = std::mem::replace(&mut column_of[row_of[column]], column);
        }
    }
    row_of
}

/// The place and value of the least, found in lanes that the compiler turns into SIMD.
fn least(values: &[f32]) -> (usize, f32) {
    let lesser = |a: f32, b: f32| if b < a { b } else { a };
    let (chunks, rest) = values.as_chunks::<4>();
    let lanes =
        chunks.iter().fold([f32::INFINITY; 4], |lanes, chunk| std::array::from_fn(|i| lesser(lanes[i], chunk[i])));
    let least = lanes.iter().chain(rest).copied().fold(f32::INFINITY, lesser);
    (values.iter().position(|&value| value == least).unwrap_or_default(), least)
}
