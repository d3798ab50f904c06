//! Seeded programs, with what they must print.

use crate::evaluator::Tensor;
use crate::expression::literal;
use crate::generator::Generator;

/// A printed tensor, and the relative error that it may have.
pub struct Check(pub Tensor, pub f64);

/// With `is_exact`, the program has no `exp` and no `log`, whose last bit differs between libraries.
pub fn program(seed: u64, statements: usize, is_exact: bool) -> (String, Vec<Check>) {
    let (mut generator, mut values, mut checks) = (Generator::new(seed), Vec::new(), Vec::new());
    for _ in 0..statements {
        let (shape, depth) = (generator.shape(), 1 + generator.random.below(4));
        let expression = generator.expression(&shape, depth);
        let value = (expression.evaluate)(&values);
        // Often an old name, so that values die.
        let slot = generator.random.below(2 * values.len().min(4) + 1);
        let slot = if slot < values.len() { slot } else { values.len() };
        generator.program += &format!("let v{slot} = {}\n", expression.text);
        if slot == values.len() {
            generator.names.push(shape);
            values.push(value);
        } else {
            (generator.names[slot], values[slot]) = (shape, value);
        }
        let other = generator.random.below(values.len());
        let (name, check) = match generator.random.below(if is_exact { 5 } else { 8 }) {
            0..=2 => (format!("v{slot}"), Check(values[slot].clone(), 0.0)),
            3 | 4 => (format!("v{other}"), Check(values[other].clone(), 0.0)),
            5 => (format!("exp(-v{slot}) * 3"), Check(values[slot].map(|x| (-x).exp() * 3.0), 1e-15)),
            6 if other == 0 => (format!("log(v{slot}) / 3"), Check(values[slot].map(|x| x.ln() / 3.0), 1e-15)),
            _ => continue,
        };
        // Six digits show signs, infinities and NaNs. The distance from the expected number shows every other bit.
        let finite = check.0.map(|x| if x.is_finite() { x } else { 0.0 });
        generator.program += &format!("print {name}\nprint {name} - {}\n", literal(&finite));
        checks.push(check);
    }
    (generator.program, checks)
}
