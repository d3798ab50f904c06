// Kernels whose threads work together. Each takes 256 numbers, and is launched as 2 blocks of 128 threads.
typedef unsigned long long u64;
#define KERNEL(name) extern "C" __attribute__((global)) void name(const u64 *in, u64 *out)
#define SHARED __attribute__((shared))
#define DEVICE __attribute__((device))
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define INDEX (__nvvm_read_ptx_sreg_ctaid_x() * 128 + THREAD)

KERNEL(prefix_sums) {
  extern SHARED u64 sums[];
  sums[THREAD] = in[INDEX];
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    u64 earlier = THREAD >= step ? sums[THREAD - step] : 0;
    __syncthreads();
    sums[THREAD] += earlier;
  }
  out[INDEX] = sums[THREAD];
}

// It takes generic pointers, and is called for shared memory.
DEVICE __attribute__((noinline)) void order(u64 *low, u64 *high) {
  if (*low > *high) { u64 larger = *low; *low = *high; *high = larger; }
}

KERNEL(sorted) {
  static SHARED u64 keys[128];
  keys[THREAD] = in[INDEX];
  __syncthreads();
  for (int size = 2; size <= 128; size *= 2)
    for (int step = size / 2; step; step /= 2) {
      int other = THREAD ^ step;
      if (other > THREAD) THREAD & size ? order(keys + other, keys + THREAD) : order(keys + THREAD, keys + other);
      __syncthreads();
    }
  out[INDEX] = keys[THREAD];
}

KERNEL(warp_sums) {
  unsigned sum = in[INDEX];
  for (int step = 16; step; step /= 2) sum += __nvvm_shfl_sync_bfly_i32(-1, sum, step, 31);
  out[INDEX] = sum;
}

KERNEL(odd_ones_before) {
  unsigned odd = __nvvm_vote_ballot_sync(-1, in[INDEX] & 1);
  out[INDEX] = __builtin_popcount(odd & __nvvm_read_ptx_sreg_lanemask_lt()) + 100 * __nvvm_bar0_popc(in[INDEX] & 1);
}

// The count of the block's numbers in the same class modulo 8: in an int, a float, and a byte that has no atomic of its own.
KERNEL(histogram) {
  static SHARED int counts[8];
  static SHARED float weights[8];
  static SHARED unsigned char bytes[8] __attribute__((aligned(4)));
  if (THREAD < 8) counts[THREAD] = weights[THREAD] = bytes[THREAD] = 0;
  __syncthreads();
  int bin = in[INDEX] % 8;
  __nvvm_atom_add_gen_i(counts + bin, 1);
  __nvvm_atom_add_gen_f(weights + bin, 1);
  __atomic_fetch_add(bytes + bin, 1, __ATOMIC_RELAXED);
  __syncthreads();
  out[INDEX] = counts[bin] + (int)weights[bin] + bytes[bin];
}

extern "C" DEVICE void *malloc(__SIZE_TYPE__);
extern "C" DEVICE void free(void *);
typedef unsigned words __attribute__((ext_vector_type(4)));

KERNEL(pairs_swapped) {
  words *volatile copy = (words *)malloc(sizeof(words));
  *copy = ((const words *)in)[INDEX / 2].zwxy;
  out[INDEX] = THREAD % 2 ? (u64)copy->w << 32 | copy->z : (u64)copy->y << 32 | copy->x;
  free(copy);
}
