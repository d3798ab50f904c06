//! Tahr's pass manager, greedy rewriter and dialect conversion.
