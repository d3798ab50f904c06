//! Prints memrefs in the format of MLIR's runner libraries.

use super::View;
use crate::element::Element;
use crate::stdio::Stream;

const OUTPUT: Stream = Stream::Output;

/// Prints the descriptor.
pub(super) fn shape<T>(title: &str, view: &View<T>) {
    OUTPUT.write(format!("{title} {view}\n"));
}

/// Prints the descriptor, and the elements as nested lists with one innermost list on a line.
pub(super) fn contents<T: Element>(title: &str, view: &View<T>) {
    OUTPUT.write(format!("{title} {view} data = \n"));
    let sizes = match view.layout().sizes {
        [] => &[1],
        sizes => sizes,
    };
    // The lists of an empty memref end at its first empty dimension, in a `[]` each.
    let depth = sizes.iter().take_while(|&&size| size > 0).count();
    let mut elements = view.elements();
    let mut indices = vec![0; depth];
    OUTPUT.write("[".repeat(depth));
    loop {
        match elements.next() {
            Some((_, value)) => value.print(OUTPUT),
            None => OUTPUT.write("[]"),
        }
        let advancing = (0..depth).rfind(|&dimension| indices[dimension] + 1 < sizes[dimension]);
        let Some(dimension) = advancing else { break };
        indices[dimension] += 1;
        indices[dimension + 1..].fill(0);

        let finished_lists = depth - dimension - 1;
        OUTPUT.write("]".repeat(finished_lists));
        OUTPUT.write(if dimension + 1 < sizes.len() { ", \n" } else { ", " });
        OUTPUT.write(" ".repeat(dimension + 1));
        OUTPUT.write("[".repeat(finished_lists));
    }
    OUTPUT.write("]".repeat(depth));
    OUTPUT.write("\n");
    OUTPUT.flush();
}
