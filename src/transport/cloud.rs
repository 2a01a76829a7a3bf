//! Points of any dimension, and their grouping into nested cells.

/// Points stored one after another.
#[derive(Clone, Debug)]
pub struct Cloud {
    pub dimension: usize,
    pub coordinates: Vec<f64>,
}

impl Cloud {
    /// The points at `indices`, in that order.
    pub fn gather(points: &[Vec<f64>], indices: &[usize]) -> Self {
        let coordinates = indices.iter().flat_map(|&index| &points[index]).copied().collect();
        Self { dimension: points[0].len(), coordinates }
    }

    pub fn len(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    pub fn point(&self, index: usize) -> &[f64] {
        &self.coordinates[index * self.dimension..][..self.dimension]
    }

    pub fn points(&self) -> impl Iterator<Item = &[f64]> + Clone {
        self.coordinates.chunks_exact(self.dimension)
    }

    /// The centre of mass and total mass of each run of `group` points.
    pub fn merged(&self, units: &[i64], group: usize) -> (Self, Vec<i64>) {
        let totals: Vec<i64> = units.chunks(group).map(|run| run.iter().sum()).collect();
        let mut coordinates = vec![0.0; totals.len() * self.dimension];
        for (index, point) in self.points().enumerate() {
            let share = units[index] as f64 / totals[index / group] as f64;
            let centre = &mut coordinates[index / group * self.dimension..];
            centre.iter_mut().zip(point).for_each(|(sum, coordinate)| *sum += share * coordinate);
        }
        (Self { dimension: self.dimension, coordinates }, totals)
    }
}

/// The least and greatest value on one axis.
pub fn span<'a>(points: impl Iterator<Item = &'a [f64]>, axis: usize) -> (f64, f64) {
    points.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), point| {
        (
            if point[axis] < low { point[axis] } else { low },
            if point[axis] > high { point[axis] } else { high },
        )
    })
}

/// The axis along which the points spread farthest; the first, if several do.
pub fn widest_axis<'a>(points: impl Iterator<Item = &'a [f64]> + Clone, dimension: usize) -> usize {
    let widths = (0..dimension).map(|axis| span(points.clone(), axis)).map(|(low, high)| high - low);
    widths.enumerate().fold((0, 0.0), |widest, axis| if axis.1 > widest.1 { axis } else { widest }).0
}

/// Sorts `indices` as the leaves of a k-d tree, so that every aligned run of 2, 4, 8... points is a compact cell.
pub fn sort_into_cells(points: &[Vec<f64>], indices: &mut [usize]) {
    match *indices {
        [] | [_] => return,
        [first, second] => return indices.copy_from_slice(&[first.min(second), first.max(second)]),
        _ => {}
    }
    let axis = widest_axis(indices.iter().map(|&index| &points[index][..]), points[0].len());
    let half = indices.len().next_power_of_two() / 2;
    indices
        .select_nth_unstable_by(half, |&a, &b| points[a][axis].total_cmp(&points[b][axis]).then(a.cmp(&b)));
    let (low, high) = indices.split_at_mut(half);
    sort_into_cells(points, low);
    sort_into_cells(points, high);
}
