//! The symbol that a `def` gets.
//!
//! Under its own name a `def` could take the place of a function that compiled code or its C caller relies on, or make
//! a header that does not compile. Such a name gets a prefix. So does that name with the prefix, which keeps all apart.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const PREFIX: &str = "mg_";

/// The beginnings of the names that C implementations, MLIR's runner functions and Tahr's runtime use.
const TAKEN_BEGINNINGS: [&str; 10] =
    ["_", "tahr_", "Tahr", "printMemref", "verifyMemRef", "stdSort", "mlir", "pthread_", "posix_", "stdc_"];

/// The functions of `math.h` and `complex.h`, which also exist with `f` or `l` at the end.
const MATH: &str = "acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cabs cacos cacosh carg casin \
    casinh catan catanh cbrt ccos ccosh ceil cexp cimag clog compoundn conj copysign cos cosh cospi cpow cproj creal \
    csin csinh csqrt ctan ctanh dadd ddiv dfma dmul drem dsqrt dsub erf erfc exp exp10 exp10m1 exp2 exp2m1 expm1 fabs \
    fadd fdim fdiv ffma finite floor fma fmax fmaximum fmin fminimum fmod fmul frexp fsqrt fsub gamma hypot ilogb isinf \
    isnan j0 j1 jn ldexp lgamma llogb llrint llround log log10 log10p1 log1p log2 log2p1 logb logp1 lrint lround modf nan \
    nearbyint nextafter nextdown nexttoward nextup pow pown powr remainder remquo rint rootn round roundeven rsqrt scalb \
    scalbln scalbn significand sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc y0 y1 yn canonicalize";

const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do \
    double dynamic_cast else enum explicit export extern false float for friend goto if inline int linux long main \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast std struct switch \
    template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using \
    virtual void volatile while xor xor_eq";

/// What the C library defines, of the standard and of the parts of POSIX that its headers show by default.
const LIBRARY: &str = "BUFSIZ EOF FILE I INFINITY NAN NULL abort abs accept access alarm aligned_alloc alloca asctime \
    asprintf assert atexit atof atoi atol atoll basename bcmp bcopy bind brk bsearch bzero calloc chdir chmod chown \
    clearerr clock clock_gettime close complex connect creat crypt ctime daemon daylight difftime div dlclose dlerror \
    dlopen dlsym dprintf drand48 dup dup2 ecvt environ errno error exit fclose fcntl fcvt fdopen feof ferror fflush ffs \
    fgetc fgetpos fgets fileno fopen fork fpclassify fprintf fputc fputs fread free freopen fscanf fseek fsetpos fstat \
    fsync ftell fwrite gcvt getc getchar getcwd getdelim getenv getline getopt getpid gets gettimeofday getw gmtime \
    imaxabs imaxdiv index ioctl isalnum isalpha isascii isatty isblank iscntrl isdigit isfinite isgraph isgreater \
    isgreaterequal isless islessequal islessgreater islower isnormal isprint ispunct isspace issubnormal isunordered \
    isupper isxdigit iszero kill labs ldiv link listen llabs lldiv localeconv localtime longjmp lseek malloc mblen \
    mbstowcs mbtowc memccpy memchr memcmp memcpy memmove memset mkdir mkstemp mktemp mktime mmap mprotect munmap \
    nanosleep nice offsetof open pause pclose perror pipe poll popen pread printf pselect putc putchar putenv puts putw \
    pwrite qsort quick_exit raise rand random read readlink realloc realpath recv remove rename rewind rindex rmdir sbrk \
    scanf select send setbuf setenv setjmp setlocale setstate setvbuf sigaction signal signbit signgam sleep snprintf \
    socket sprintf srand srand48 srandom sscanf stat stderr stdin stdout stpcpy strcasecmp strcat strchr strcmp strcoll \
    strcpy strcspn strdup strerror strftime strlen strncat strncmp strncpy strndup strnlen strpbrk strrchr strsep strspn \
    strstr strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm swab sync syscall sysconf system time \
    timezone tmpfile tmpnam toascii tolower toupper truncate uint ulong ungetc unlink unsetenv ushort usleep va_arg \
    va_copy va_end va_list va_start valloc vfprintf vprintf vsnprintf vsprintf wait wcstombs wctomb write \
    acct clone err errx flock glob lfind login mount splice tee times warn warnx";

const RUNTIME: &str = "memrefCopy nanoTime printBF16 printCString printClose printComma printF16 printF32 printF64 \
    printFlops printI64 printNewline printOpen printString printU64 rtclock rtdrand rtrand rtsrand";

fn is_taken(name: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let math = MATH.split(' ').flat_map(|name| ["", "f", "l"].map(|width| [name, width].concat()));
        [KEYWORDS, LIBRARY, RUNTIME].iter().flat_map(|list| list.split(' ')).map(String::from).chain(math).collect()
    });
    let is_limit_macro = !name.contains(char::is_lowercase)
        && ["_MAX", "_MIN", "_C", "_WIDTH"].iter().any(|ending| name.ends_with(ending));
    WORDS.contains(name)
        || TAKEN_BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
        || name.strip_suffix("_t").is_some_and(is_integer_type)
        || is_limit_macro
}

/// Whether the C library has a type of this name with `_t` after it.
fn is_integer_type(stem: &str) -> bool {
    let is_sized = |rest: &str| rest.ends_with(|c: char| c.is_ascii_digit()) || matches!(rest, "max" | "ptr");
    ["int", "uint", "char"].iter().any(|start| stem.strip_prefix(start).is_some_and(is_sized))
        || "clock div double float id key mode nullptr off pid ptrdiff size ssize time wchar"
            .split(' ')
            .any(|s| s == stem)
}

/// The name under which others can call the `def` of this name.
pub(super) fn public(name: &str) -> String {
    if is_taken(name.trim_start_matches(PREFIX)) { format!("{PREFIX}{name}") } else { name.to_owned() }
}

/// A name that no C function can have.
pub(super) fn private(name: &str) -> String {
    format!("def.{name}")
}
