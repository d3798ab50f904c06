//! Lattice basis reduction: the algorithm of Lenstra, Lenstra and Lovász, in integers only.

use crate::row::{self, Row};
use crate::{Budget, Int, OutOfBudget};

/// Makes linearly independent vectors short and nearly orthogonal. Only the first `measured` entries of each count
/// towards its length; the others just undergo the same operations.
pub(super) fn reduce(basis: &mut [Row], measured: usize, budget: &mut Budget) -> Result<(), OutOfBudget> {
    let n = basis.len();
    // `volume[i]` is the Gram determinant of the first `i` vectors, and `lambda[i][j] / volume[j + 1]` is the
    // Gram-Schmidt coefficient of vector `i` on vector `j`. All divisions below are exact.
    budget.spend_rows(n * n, n + measured)?;
    let mut volume = vec![Int::ONE; n + 1];
    let mut lambda = vec![row::zero(n); n];
    for i in 0..n {
        for j in 0..=i {
            let mut value = row::dot(&basis[i][..measured], &basis[j]);
            for k in 0..j {
                value = (&volume[k + 1] * value - &lambda[i][k] * &lambda[j][k]).div_floor(&volume[k]);
            }
            budget.spend(value.cost())?;
            *(if j < i { &mut lambda[i][j] } else { &mut volume[i + 1] }) = value;
        }
    }
    let mut k = 1;
    while k < n {
        budget.spend_rows(k + volume[k].cost(), n)?;
        for j in (0..k).rev() {
            let multiple = -lambda[k][j].div_nearest(&volume[j + 1]);
            if !multiple.is_zero() {
                let (before, rest) = basis.split_at_mut(k);
                row::add_multiple(&mut rest[0], &multiple, &before[j]);
                let (before, rest) = lambda.split_at_mut(k);
                row::add_multiple(&mut rest[0][..j], &multiple, &before[j]);
                rest[0][j].add_product(&multiple, &volume[j + 1]);
            }
        }
        let mixed = lambda[k][k - 1].clone();
        let swapped = (&volume[k - 1] * &volume[k + 1] + &mixed * &mixed).div_floor(&volume[k]);
        if &swapped * Int::from(4) >= &volume[k] * Int::from(3) {
            k += 1;
            continue;
        }
        basis.swap(k - 1, k);
        lambda.swap(k - 1, k);
        lambda[k][k - 1] = std::mem::take(&mut lambda[k - 1][k - 1]);
        for later in &mut lambda[k + 1..] {
            let old = later[k].clone();
            later[k] = (&volume[k + 1] * &later[k - 1] - &mixed * &old).div_floor(&volume[k]);
            later[k - 1] = (&swapped * old + &mixed * &later[k]).div_floor(&volume[k + 1]);
        }
        volume[k] = swapped;
        k = (k - 1).max(1);
    }
    Ok(())
}
