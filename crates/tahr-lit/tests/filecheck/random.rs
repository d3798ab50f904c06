//! Seeded random cases. The alphabet is small, so that patterns often match, and in several ways.

use super::Case;

const WORDS: &[&str] =
    &["a", "a", "a", "b", "b", "ab", "A", "1", "2", "12", "-1", "0x1f", " ", " ", "  ", "\t", "[", "."];
const ATOMS: &[&str] =
    &["a", "a", "b", ".", ".", "[ab]", "[^a]", "[0-9]", "[[:space:]]", "[a-]", "\\.", "\\d", " ", "()", "1"];
const SUFFIXES: &[&str] = &[
    "",
    "",
    "",
    "-NEXT",
    "-SAME",
    "-NOT",
    "-NOT",
    "-DAG",
    "-DAG",
    "-DAG",
    "-LABEL",
    "-COUNT-2",
    "-EMPTY",
    "{LITERAL}",
];
const NUMBERS: &[&str] = &[
    "[[#]]",
    "[[#N:]]",
    "[[#N]]",
    "[[#N+1]]",
    "[[#%d,M:]]",
    "[[#%d,M-N]]",
    "[[#%#x,]]",
    "[[#%.2u,]]",
    "[[#mul(N,2)]]",
    "[[@LINE]]",
    "[[#N: == @LINE-1]]",
    "[[#%x,N+14]]",
];
const FLAGS: &[&str] = &[
    "--match-full-lines",
    "--strict-whitespace",
    "--ignore-case",
    "--implicit-check-not=12",
    "--enable-var-scope",
    "--allow-empty",
];
const NOISE: &[&str] = &[
    "{{", "}}", "[[", "]]", "[", "]", "(", ")", "|", "*", "+", "?", "{", "}", "{1}", "^", "$", "\\", "-", ",", ":",
    "#", "%", "@", " ", "0", "=", "_", "\r", "COM:", "CHECK",
];

struct Random(u64);

impl Random {
    /// SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) % bound as u64) as usize
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.below(choices.len())].into()
    }

    /// Joins from one to `most` parts.
    fn several(&mut self, most: usize, mut part: impl FnMut(&mut Self) -> String) -> String {
        (0..=self.below(most)).map(|_| part(self)).collect()
    }

    fn regex(&mut self, depth: usize) -> String {
        let branch = self.several(2, |random| match random.below(12) {
            0 => random.pick(&["^", "$"]),
            1 | 2 if depth > 0 => format!("({}){}", random.regex(depth - 1), random.pick(&["", "*", "?", "{1,2}b?"])),
            _ => random.pick(ATOMS) + &random.pick(&["", "", "*", "+", "?"]),
        });
        if self.below(5) == 0 { format!("{branch}|{}", self.regex(0)) } else { branch }
    }

    fn piece(&mut self) -> String {
        match self.below(10) {
            0 | 1 => format!("{{{{{}}}}}", self.regex(1)),
            2 | 3 => format!("[[{}:{}]]", self.pick(&["X", "$Y"]), self.regex(1)),
            4 => self.pick(&["[[X]]", "[[$Y]]"]),
            5 => self.pick(NUMBERS),
            _ => self.pick(&WORDS[..9]) + &self.pick(&["", "", "", " "]),
        }
    }

    fn directive(&mut self) -> String {
        let suffix = self.pick(SUFFIXES);
        let pattern = match &*suffix {
            "-EMPTY" => String::new(),
            "-LABEL" => self.pick(&WORDS[..9]),
            _ => self.several(2, Self::piece),
        };
        format!("CHECK{suffix}: {pattern}\n")
    }

    fn line(&mut self) -> String {
        self.several(8, |random| random.pick(WORDS)) + &self.pick(&["\n", "\n", "\n", "\r\n", "\n\n"])
    }
}

pub fn case(seed: u64) -> Case {
    let mut random = Random(seed << 20);
    let mut flags = ["-DX=a", "-D$Y=b", "-D#N=1", "-D#%d,M=-1"].map(String::from).to_vec();
    flags.extend(FLAGS.iter().filter(|_| random.below(8) == 0).map(|&flag| flag.into()));
    if seed.is_multiple_of(4) {
        // Passes only if both engines split the line among the captures as guessed.
        let line = random.several(4, |random| random.pick(&["a", "b", "ab"]));
        let checks = format!("CHECK: [[X:{}]]{{{{{}}}}}\nCHECK: <[[X]]>\n", random.regex(2), random.regex(1));
        let guess = &line[..random.below(line.len() + 1).min(3)];
        return Case { flags, checks, input: format!("{line}\n<{guess}>\n") };
    }
    let mut checks = format!("CHECK: {}\n", random.piece()) + &random.several(3, Random::directive);
    if seed % 4 == 1 {
        checks.insert_str(random.below(checks.len()), &random.pick(NOISE));
    }
    Case { flags, checks, input: random.several(5, Random::line) + &random.several(5, Random::line) }
}
