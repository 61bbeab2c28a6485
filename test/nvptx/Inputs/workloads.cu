// More kernels with the parameters of kernels.cu, written as C++ programmers write them. Blocks have 256 threads.
#include "kernels.cu"

#define DEVICE __device__ inline
extern "C" __device__ float __nv_rsqrtf(float), __nv_tanhf(float), __nv_powf(float, float), __nv_fabsf(float), __nv_floorf(float);
extern "C" __device__ void __nv_sincosf(float, float *, float *);
extern "C" __device__ int __nv_min(int, int), __nv_max(int, int), __nv_popc(int);

struct Sum { DEVICE float operator()(float x, float y) const { return x + y; } };
struct Largest { DEVICE float operator()(float x, float y) const { return fmaxf(x, y); } };

template <typename Op> DEVICE float over_warp(float x, Op op) {
#pragma unroll
  for (int lane = 16; lane > 0; lane >>= 1) x = op(x, shuffle_xor(x, lane));
  return x;
}

template <typename Op> DEVICE float over_block(float x, float neutral, Op op) {
  __shared__ float partial[8];
  x = over_warp(x, op);
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = x;
  __syncthreads();
  return over_warp(threadIdx.x % 32 < 8 ? partial[threadIdx.x % 32] : neutral, op);
}

KERNEL(layer_norm) {
  float x[4], sum = 0, squares = 0, top = 0;
  for (int i = 0; i < 4; i++) sum += x[i] = a[THREAD * 4 + i];
  float mean = over_block(sum, 0, Sum()) / 1024;
  for (float &v : x) v -= mean, squares += v * v, top = fmaxf(top, v);
  float scale = __nv_rsqrtf(over_block(squares, 0, Sum()) / 1024 + 1e-5f) / over_block(top, 0, Largest());
  for (int i = 0; i < 4; i++) out[THREAD * 4 + i] = x[i] * scale + b[THREAD * 4 + i];
}

KERNEL(tree_sum) {
  __shared__ float partial[256];
  float sum = 0;
  for (int i = THREAD; i < n * n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  partial[threadIdx.x] = sum;
  for (unsigned step = blockDim.x / 2; step > 0; step >>= 1) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0];
}

KERNEL(scan) {
  __shared__ int sums[2][256];
  int side = 0, t = threadIdx.x;
  sums[0][t] = a[THREAD] * 100;
  __syncthreads();
  for (int step = 1; step < 256; step *= 2) {
    side = 1 - side;
    sums[side][t] = sums[1 - side][t] + (t >= step ? sums[1 - side][t - step] : 0);
    __syncthreads();
  }
  out[THREAD] = sums[side][t];
}

template <typename T> DEVICE void exchange(T &x, T &y) { T old = x; x = y; y = old; }

KERNEL(bitonic) {
  __shared__ float keys[256];
  unsigned t = threadIdx.x;
  keys[t] = a[THREAD];
  for (unsigned size = 2; size <= 256; size <<= 1)
    for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
      __syncthreads();
      if (unsigned other = t ^ stride; other > t && (keys[t] > keys[other]) == !(t & size)) exchange(keys[t], keys[other]);
    }
  __syncthreads();
  out[THREAD] = keys[t];
}

KERNEL(compact) {
  bool keep = a[THREAD] > 0.5f;
  unsigned kept = __nvvm_vote_ballot_sync(~0u, keep);
  if (keep) out[THREAD / 32 * 32 + __nv_popc(kept & __nvvm_read_ptx_sreg_lanemask_lt())] = a[THREAD];
}

template <typename T> struct View {
  T *data;
  int width;
  DEVICE T &operator()(int row, int column) const { return data[clamped(row) * width + clamped(column)]; }
  DEVICE int clamped(int i) const { return __nv_min(__nv_max(i, 0), width - 1); }
};

__attribute__((constant)) float weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

KERNEL(blur) {
  View<const float> in{a, n};
  int row = THREAD / n, column = THREAD % n;
  float sum = 0;
  for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++) sum += weights[y + 1][x + 1] * in(row + y, column + x);
  View<float>{out, n}(row, column) = sum / 16;
}

KERNEL(stencil) {
  __shared__ float line[256 + 6];
  int t = threadIdx.x + 3, i = THREAD;
  line[t] = a[i];
  if (threadIdx.x < 3) {
    line[t - 3] = i >= 3 ? a[i - 3] : 0;
    line[t + 256] = i + 256 < n * n ? a[i + 256] : 0;
  }
  __syncthreads();
  const float taps[7] = {-1, 9, -45, 0, 45, -9, 1};
  float sum = 0;
  for (int k = -3; k <= 3; k++) sum += taps[k + 3] * line[t + k];
  out[i] = sum;
}

struct Vec {
  float x, y, z;
  DEVICE Vec operator+(Vec v) const { return {x + v.x, y + v.y, z + v.z}; }
  DEVICE Vec operator-(const Vec &v) const { return {x - v.x, y - v.y, z - v.z}; }
  DEVICE Vec operator*(float s) const { return {x * s, y * s, z * s}; }
  DEVICE float dot(const Vec &v) const { return x * v.x + y * v.y + z * v.z; }
};

KERNEL(bodies) {
  __shared__ float4 tile[64];
  if (threadIdx.x < 64) tile[threadIdx.x] = ((const float4 *)b)[threadIdx.x];
  __syncthreads();
  Vec self = ((const Vec *)a)[THREAD], force{};
#pragma unroll 4
  for (int j = 0; j < n; j++) {
    float4 other = tile[j];
    Vec d = Vec{other.x, other.y, other.z} - self;
    float inverse = __nv_rsqrtf(d.dot(d) + 0.1f);
    force = force + d * (other.w * inverse * inverse * inverse);
  }
  ((Vec *)out)[THREAD] = force;
}

KERNEL(matvec) {
  if (THREAD >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[THREAD * n + k] * b[k];
  out[THREAD] = sum;
}

KERNEL(gelu) {
  for (unsigned long i = THREAD; i < (unsigned long)n * n; i += (unsigned long)gridDim.x * blockDim.x) {
    float x = 4 * a[i] - 2;
    out[i] = 0.5f * x * (1 + __nv_tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
  }
}

KERNEL(rotary) {
  float sine, cosine, x = a[2 * THREAD], y = a[2 * THREAD + 1];
  __nv_sincosf(THREAD / 32 * __nv_powf(10000, -(THREAD % 32 / 32.f)), &sine, &cosine);
  out[2 * THREAD] = x * cosine - y * sine;
  out[2 * THREAD + 1] = x * sine + y * cosine;
}

KERNEL(escape_time) {
  int cx = a[THREAD] * 12288 - 8192, cy = b[THREAD] * 8192 - 4096, x = 0, y = 0, steps = 0;
  while (steps < n && x * x + y * y < 4 << 24) {
    int next = ((x * x - y * y) >> 12) + cx;
    y = (x * y >> 11) + cy, x = next, steps++;
  }
  out[THREAD] = steps;
}

template <int N> struct Words {
  unsigned at[N];
  DEVICE unsigned &operator[](int i) { return at[i]; }
};

DEVICE Words<4> philox_round(Words<4> c, Words<2> key) {
  unsigned long long p = 0xD2511F53ull * c[0], q = 0xCD9E8D57ull * c[2];
  return {{unsigned(q >> 32) ^ c[1] ^ key[0], unsigned(q), unsigned(p >> 32) ^ c[3] ^ key[1], unsigned(p)}};
}

KERNEL(philox) {
  Words<4> counter{{THREAD}};
  Words<2> key{{unsigned(n), 7}};
  for (int round = 0; round < 10; round++) counter = philox_round(counter, key), key[0] += 0x9E3779B9, key[1] += 0xBB67AE85;
  for (int i = 0; i < 4; i++) out[THREAD * 4 + i] = counter[i] >> 20;
}

KERNEL(top_three) {
  float best[3] = {};
  auto offer = [&](float x) {
    for (int i = 0; i < 3; i++)
      if (x > best[i]) exchange(x, best[i]);
  };
  for (int k = 0; k < n / 4; k++) offer(a[k * 256 + threadIdx.x]);
  for (int i = 0; i < 3; i++) out[THREAD * 3 + i] = best[i];
}

KERNEL(search) {
  int low = 0, high = n * n;
  float sought = a[THREAD];
  while (low < high) {
    int middle = (low + high) / 2;
    if (b[middle] < sought) low = middle + 1;
    else high = middle;
  }
  switch (low % 4) {
  case 0: out[THREAD] = low; break;
  case 1: out[THREAD] = __nv_floorf(sought * 10); break;
  case 2: out[THREAD] = __nv_fabsf(sought - 0.5f); break;
  default: out[THREAD] = -sought;
  }
}

KERNEL(maximum) {
  int *slot = (int *)&out[THREAD % 16], old = 0, seen;
  do {
    seen = old;
    old = __nvvm_atom_cas_gen_i(slot, seen, __builtin_bit_cast(int, fmaxf(a[THREAD], __builtin_bit_cast(float, seen))));
  } while (old != seen);
}
