// The passes over the data in WebAssembly SIMD, two rows at a time, and some linear algebra. bundling/kernel.py
// compiles them. There is no C library, and no state: all memory is NumPy's.
//
// The sums are those of kernels/features.py. A block of rows is turned into features, scored, normalised and summed while it
// is in the processor's first cache.

typedef double Pair __attribute__((vector_size(16), aligned(8)));
typedef long long Bits __attribute__((vector_size(16), aligned(8)));
typedef int Ints __attribute__((vector_size(16)));
typedef unsigned char Bytes __attribute__((vector_size(16), aligned(1)));

#define EXPORT __attribute__((visibility("default")))
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define UNROLLED(i, n) _Pragma("unroll") EACH(i, n)

// The first three also stand in job.py, which allocates the memory.
enum { ROWS = 64, GROUP = 6, POWERS = 256, PAIRS = ROWS / 2, RUN = 8 };
enum Products { NONE, SQUARES, ALL };

typedef union {
  Pair pairs[PAIRS];
  double rows[ROWS];
} Line;

// `Workspace` in job.py fills this in, in the same order.
typedef struct {
  // The rows. Steps are counted in numbers, and `weights` may be null.
  const double *x;
  int column_step, row_step;
  const double *weights;
  int weight_step, n;

  int k, d, m, products, hard;
  const double *powers; // 2^(i / POWERS)
  Line *features;       // m, rounded up to whole groups
  Line *scores;         // k
  Line *lines;          // three, for `weigh` and `nearest`
  Pair *lanes;          // k times as many as `features`: the sums, for even and odd rows apart
  double *terms;        // (k, m)
  double *sums;         // (k, m)
  double *totals;       // the log-likelihood and the objective
  double *given;        // k weights, means and covariances
  double *found;        // k counts, means and covariances
  double *bounds;       // see `gaussian_terms`
  double *matrices;     // two of (d, d)
} Job;

static const double LN_TWO = 0.6931471805599453, LN_TWO_PI = 1.8378770664093453;
static const double LEAST_WEIGHT = 1e-300; // As in families/moments.py.

INLINE Pair both(double value) { return (Pair){value, value}; }
INLINE Pair where(Bits mask, Pair value) { return (Pair)(mask & (Bits)value); }
INLINE int least(int a, int b) { return a < b ? a : b; }
INLINE int whole_groups(int m) { return (m + GROUP - 1) / GROUP * GROUP; }

// Chrome builds a constant vector anew at each use, which takes three instructions. One that has been through volatile
// memory is no longer a constant, and stays in a register.
INLINE Pair held(double value) {
  volatile Pair stored = both(value);
  return stored;
}

// Those of `exponential`, to be made once before a loop.
typedef struct {
  Pair rounder, step, per_step, half, sixth, last, lowest;
} Constants;

INLINE Constants constants(void) {
  const double step = LN_TWO / POWERS;
  return (Constants){held(0x1.8p52), held(step), held(1 / step), held(0.5), held(1.0 / 6), held(1.0 / 24), held(-693)};
}

// e^x for x <= 0, and 0 below 1e-301. It is a power of two, times an entry of the table, times a short Taylor series.
INLINE Pair exponential(Pair x, const double *powers, Constants c) {
  Pair rounded = x * c.per_step + c.rounder;
  Pair rest = x - (rounded - c.rounder) * c.step;
  Ints entry = (Ints)rounded;
  Pair power = {powers[entry[0] & (POWERS - 1)], powers[entry[2] & (POWERS - 1)]};
  Pair square = rest * rest;
  power += power * (rest + square * (c.half + rest * c.sixth + square * c.last));
  return where(x > c.lowest, (Pair)((Bits)power + ((Bits)((Ints)rounded >> 8) << 52)));
}

// ln x for a positive, normal x: its exponent, and the series of 2 atanh((f - 1) / (f + 1)) for the rest, f.
static Pair logarithm(Pair x) {
  Bits exponent = ((Bits)x - (Bits)both(0.7071067811865476)) >> 52;
  Pair fraction = (Pair)((Bits)x - (exponent << 52));
  Pair ratio = (fraction - 1) / (fraction + 1), square = ratio * ratio, series = both(2.0 / 19);
  UNROLLED(i, 9) series = series * square + 2.0 / (17 - 2 * i);
  return (Pair){(int)exponent[0], (int)exponent[1]} * LN_TWO + ratio * series;
}

// Two columns with all their products are what the page runs most. The products are then quicker made than read.
INLINE int is_plane(const Job *job) { return job->d == 2 && job->products == ALL; }

// Copies `count` numbers, and fills the rest of the line with zeros.
static void gather(Line *line, const double *from, int step, int count) {
  if (step == 1 && count == ROWS) {
    _Pragma("unroll 8") EACH(p, PAIRS) line->pairs[p] = ((const Pair *)from)[p];
  } else {
    EACH(row, ROWS) line->rows[row] = row < count ? from[row * step] : 0;
  }
}

// The features of `count` rows. The first feature, 1, is already in place.
static void load(const Job *job, int low, int count) {
  int d = job->d;
  Line *x = job->features + 1, *product = x + d;
  EACH(i, d) gather(x + i, job->x + i * job->column_step + low * job->row_step, job->row_step, count);
  if (job->products == NONE || is_plane(job)) return;
  EACH(i, d) {
    for (int j = i; j < (job->products == ALL ? d : i + 1); j++, product++) {
      _Pragma("unroll 8") EACH(p, PAIRS) product->pairs[p] = x[i].pairs[p] * x[j].pairs[p];
    }
  }
}

// ln(weight x density) for each component, and in `top` each row's highest.
static void score(const Job *job, Line *top) {
  int k = job->k, m = job->m;
  for (int p = 0; p < PAIRS; p += RUN) {
    UNROLLED(i, RUN) top->pairs[p + i] = both(-__builtin_inf());
    EACH(c, k) {
      const double *terms = job->terms + c * m;
      Pair sum[RUN], *out = job->scores[c].pairs + p;
      UNROLLED(i, RUN) sum[i] = both(terms[0]);
      const Pair *feature = job->features[1].pairs + p;
      for (int f = 1; f < m; f++, feature += PAIRS) UNROLLED(i, RUN) sum[i] += terms[f] * feature[i];
      UNROLLED(i, RUN) top->pairs[p + i] = __builtin_wasm_pmax_f64x2(top->pairs[p + i], out[i] = sum[i]);
    }
  }
}

// The same where `is_plane`.
static void score_in_plane(const Job *job, Line *top) {
  const Line *x = job->features + 1, *y = x + 1;
  _Pragma("unroll 8") EACH(p, PAIRS) top->pairs[p] = both(-__builtin_inf());
  EACH(c, job->k) {
    Pair t[6], *out = job->scores[c].pairs;
    UNROLLED(i, 6) t[i] = both(job->terms[6 * c + i]);
    _Pragma("unroll 4") EACH(p, PAIRS) {
      Pair u = x->pairs[p], v = y->pairs[p];
      out[p] = t[0] + u * (t[1] + t[3] * u + t[4] * v) + v * (t[2] + t[5] * v);
      top->pairs[p] = __builtin_wasm_pmax_f64x2(top->pairs[p], out[p]);
    }
  }
}

// Finds each component's `share` of a block's rows. With `totals`, the shares count the rows' weights, and the rows'
// log-likelihood and highest scores are added to those two totals.
static void weigh(const Job *job, int low, int count, Pair *totals) {
  Line *top = job->lines, *total = top + 1, *weight = top + 2, *scores = job->scores;
  const double *powers = job->powers;
  int k = job->k, hard = job->hard;
  load(job, low, count);
  if (is_plane(job)) score_in_plane(job, top);
  else score(job, top);
  const Constants series = constants();
  EACH(p, PAIRS) {
    Pair sum = both(0), highest = top->pairs[p];
    if (hard) {
      Bits taken = {0, 0};
      EACH(c, k) {
        Pair value = scores[c].pairs[p];
        if (totals) sum += exponential(value - highest, powers, series);
        scores[c].pairs[p] = where((value == highest) & ~taken, both(1));
        taken |= value == highest;
      }
    } else {
      EACH(c, k) sum += scores[c].pairs[p] = exponential(scores[c].pairs[p] - highest, powers, series);
    }
    total->pairs[p] = sum;
  }

  int plain = !totals || (!job->weights && count == ROWS);
  if (totals) {
    Pair logs = both(0), tops = both(0), product = both(1);
    if (plain) {
      // Each total is between 1 and k, so one logarithm serves for the product of many.
      _Pragma("unroll 4") EACH(p, PAIRS) product *= total->pairs[p], tops += top->pairs[p];
      logs = logarithm(product);
    } else {
      const double *from = job->weights ? job->weights + low * job->weight_step : job->features->rows;
      gather(weight, from, job->weights ? job->weight_step : 1, count);
      EACH(p, PAIRS) logs += weight->pairs[p] * logarithm(total->pairs[p]), tops += weight->pairs[p] * top->pairs[p];
    }
    totals[0] += logs + tops;
    totals[1] += tops;
  }
  EACH(p, PAIRS) {
    Pair whole = plain ? both(1) : weight->pairs[p];
    weight->pairs[p] = hard ? whole : whole / total->pairs[p];
  }
}

// `weigh` leaves a share as two factors: one in `scores`, and one for the whole row in the last of `lines`.
INLINE Pair share(const Line *score, const Line *factor, int p) { return score->pairs[p] * factor->pairs[p]; }

// Writes a block's shares into `colours` (k, n), from 0 to 255.
static void colour(const Job *job, int low, int count, unsigned char *colours) {
  const Line *factor = job->lines + 2;
  const Pair most = held(255), rounder = held(0x1p52);
  EACH(c, job->k) {
    const Line *scores = job->scores + c;
    unsigned char *to = colours + c * job->n + low;
    int row = 0;
    for (; row + 4 <= count; row += 4) {
      // Adding 2^52 leaves the nearest whole number in the lowest byte.
      Bytes a = (Bytes)(share(scores, factor, row / 2) * most + rounder);
      Bytes b = (Bytes)(share(scores, factor, row / 2 + 1) * most + rounder);
      Bytes four = __builtin_shufflevector(a, b, 0, 8, 16, 24, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
      __builtin_memcpy(to + row, &four, 4);
    }
    for (; row < count; row++) to[row] = (int)(scores->rows[row] * factor->rows[row] * 255 + 0.5);
  }
}

// Adds a group of features, from `f` on, to `lanes`, weighted by the shares of component `c`.
INLINE void add_features(const Job *job, int c, int f, Pair *lanes) {
  const Line *features = job->features + f, *scores = job->scores + c, *factor = job->lines + 2;
  Pair sum[GROUP];
  UNROLLED(i, GROUP) sum[i] = both(0);
  if (is_plane(job)) {
    _Pragma("unroll 4") EACH(p, PAIRS) {
      Pair part = share(scores, factor, p), x = features[1].pairs[p], y = features[2].pairs[p];
      Pair of_x = part * x, of_y = part * y;
      sum[0] += part, sum[1] += of_x, sum[2] += of_y, sum[3] += of_x * x, sum[4] += of_x * y, sum[5] += of_y * y;
    }
  } else {
    _Pragma("unroll 2") EACH(p, PAIRS) {
      Pair part = share(scores, factor, p);
      UNROLLED(i, GROUP) sum[i] += part * features[i].pairs[p];
    }
  }
  UNROLLED(i, GROUP) lanes[i] += sum[i];
}

// Fills `sums` and `totals` from `terms`. For rows without weights it can fill `colours` on the way; that may be null.
EXPORT void feature_sums(const Job *job, unsigned char *colours) {
  int k = job->k, m = job->m, padded = whole_groups(m);
  Pair totals[2] = {both(0), both(0)};
  EACH(i, k * padded) job->lanes[i] = both(0);
  for (int low = 0; low < job->n; low += ROWS) {
    int count = least(ROWS, job->n - low);
    weigh(job, low, count, totals);
    if (colours) colour(job, low, count, colours);
    for (int f = 0; f < padded; f += GROUP) EACH(c, k) add_features(job, c, f, job->lanes + c * padded + f);
  }
  EACH(c, k) EACH(f, m) job->sums[c * m + f] = job->lanes[c * padded + f][0] + job->lanes[c * padded + f][1];
  job->totals[0] = totals[0][0] + totals[0][1];
  job->totals[1] = job->hard ? totals[1][0] + totals[1][1] : job->totals[0];
}

// `feature_sums` for each mixture of a batch: from `terms` (count, k, m) to `sums` (count, k, m) and `totals` (count, 2).
EXPORT void many_feature_sums(const Job *job, int count, const double *terms, double *sums, double *totals) {
  int size = job->k * job->m;
  EACH(mixture, count) {
    EACH(i, size) job->terms[i] = terms[mixture * size + i];
    feature_sums(job, 0);
    EACH(i, size) sums[mixture * size + i] = job->sums[i];
    EACH(i, 2) totals[2 * mixture + i] = job->totals[i];
  }
}

// The responsibilities (k, n) of the rows from `first` on, from `terms`.
EXPORT void responsibilities(const Job *job, int first, int n, double *out) {
  for (int low = 0; low < n; low += ROWS) {
    int count = least(ROWS, n - low);
    weigh(job, first + low, count, 0);
    EACH(c, job->k) EACH(row, count) out[c * n + low + row] = job->scores[c].rows[row] * job->lines[2].rows[row];
  }
}

// Those of all rows, from 0 to 255.
EXPORT void responsibility_bytes(const Job *job, unsigned char *colours) {
  for (int low = 0; low < job->n; low += ROWS) {
    int count = least(ROWS, job->n - low);
    weigh(job, low, count, 0);
    colour(job, low, count, colours);
  }
}

// The precision of a covariance, by way of the inverse of its Cholesky factor. Returns the logarithm of the
// determinant. If the covariance is not positive definite, the precision's diagonal is not finite.
static double invert(const double *covariance, int d, double *whitener, double *precision) {
  double log_determinant = 0, *root = precision;
  EACH(i, d) {
    EACH(j, i + 1) {
      double rest = covariance[i * d + j];
      EACH(l, j) rest -= root[i * d + l] * root[j * d + l];
      if (j == i) log_determinant += logarithm(both(rest))[0];
      root[i * d + j] = j < i ? rest / root[j * d + j] : __builtin_sqrt(rest);
    }
    EACH(j, i + 1) {
      double rest = i == j;
      for (int l = j; l < i; l++) rest -= root[i * d + l] * whitener[l * d + j];
      whitener[i * d + j] = rest / root[i * d + i];
    }
  }
  EACH(i, d) EACH(j, i + 1) {
    double sum = 0;
    for (int l = i; l < d; l++) sum += whitener[l * d + i] * whitener[l * d + j];
    precision[i * d + j] = precision[j * d + i] = sum;
  }
  return log_determinant;
}

// `invert` for `count` matrices. `out` holds zeros. It gets all the whiteners, and then all the precisions.
EXPORT void invert_all(const double *matrices, int count, int d, double *out) {
  EACH(i, count) invert(matrices + i * d * d, d, out + i * d * d, out + (count + i) * d * d);
}

// Fills `terms` from the Gaussians in `given`. `bounds` holds w, a, b, and a c for each column. It returns 0 unless
// every weight exceeds w, and for every component the sum of precision x (a variance + b mean^2 + c) is below 1.
static int gaussian_terms(const Job *job) {
  int k = job->k, d = job->d;
  const double *bounds = job->bounds;
  double *precision = job->matrices;
  EACH(c, k) {
    const double weight = job->given[c], *mean = job->given + k + c * d;
    const double *covariance = job->given + k + k * d + c * d * d;
    double *terms = job->terms + c * job->m, *product = terms + 1 + d, strain = 0;
    double squares = invert(covariance, d, precision + d * d, precision) + d * LN_TWO_PI;
    EACH(i, d) {
      const double *row = precision + i * d;
      double linear = 0;
      EACH(j, d) linear += row[j] * mean[j];
      terms[1 + i] = linear;
      squares += linear * mean[i];
      *product++ = -0.5 * row[i];
      if (job->products == ALL) for (int j = i + 1; j < d; j++) *product++ = -row[j];
      strain += row[i] * (bounds[1] * covariance[i * d + i] + bounds[2] * mean[i] * mean[i] + bounds[3 + i]);
    }
    if (!(weight > bounds[0] && strain < 1)) return 0;
    terms[0] = logarithm(both(weight))[0] - 0.5 * squares;
  }
  return 1;
}

// From the Gaussians in `given` to the counts and moments in `found`, unless `gaussian_terms` refuses them.
EXPORT int gaussian_pass(const Job *job, unsigned char *colours) {
  if (!gaussian_terms(job)) return 0;
  feature_sums(job, colours);
  int k = job->k, d = job->d;
  EACH(c, k) {
    const double *sums = job->sums + c * job->m, *product = sums + 1 + d;
    double count = job->found[c] = sums[0] > LEAST_WEIGHT ? sums[0] : LEAST_WEIGHT;
    double *mean = job->found + k + c * d, *covariance = job->found + k + k * d + c * d * d;
    EACH(i, d) mean[i] = sums[1 + i] / count;
    EACH(i, d) for (int j = i; j < (job->products == ALL ? d : i + 1); j++) {
      covariance[i * d + j] = covariance[j * d + i] = *product++ / count - mean[i] * mean[j];
    }
  }
  return 1;
}

// For each row of a block, the squared distance from the nearest mean in `given`, and its number. The first wins a tie.
static void nearest(const Job *job, int low, int count) {
  int k = job->k, d = job->d;
  load(job, low, count);
  for (int p = 0; p < PAIRS; p += 4) {
    Pair best[4], label[4];
    UNROLLED(i, 4) best[i] = both(__builtin_inf()), label[i] = both(0);
    EACH(c, k) {
      const double *mean = job->given + k + c * d;
      Pair sum[4];
      UNROLLED(i, 4) sum[i] = both(0);
      EACH(j, d) UNROLLED(i, 4) {
        Pair offset = job->features[1 + j].pairs[p + i] - mean[j];
        sum[i] += offset * offset;
      }
      UNROLLED(i, 4) {
        label[i] = __builtin_wasm_pmax_f64x2(label[i], where(sum[i] < best[i], both(c)));
        best[i] = __builtin_wasm_pmin_f64x2(best[i], sum[i]);
      }
    }
    UNROLLED(i, 4) job->lines[0].pairs[p + i] = best[i], job->lines[1].pairs[p + i] = label[i] + 0x1p52;
  }
}

INLINE int label_of(const Job *job, int row) { return ((const int *)job->lines[1].rows)[2 * row]; }

// A step of k-means: `sums` gets each cluster's weight and weighted sum of rows, and `totals` the sum of squares.
EXPORT void nearest_sums(const Job *job) {
  int m = job->m, step = job->weight_step;
  const double *weights = job->weights;
  const Line *features = job->features, *gaps = job->lines;
  double *sums = job->sums, within = 0;
  EACH(i, job->k * m) sums[i] = 0;
  for (int low = 0; low < job->n; low += ROWS) {
    int count = least(ROWS, job->n - low);
    nearest(job, low, count);
    EACH(row, count) {
      double weight = weights ? weights[(low + row) * step] : 1, *to = sums + label_of(job, row) * m;
      within += weight * gaps->rows[row];
      EACH(f, m) to[f] += weight * features[f].rows[row];
    }
  }
  job->totals[0] = within;
}

// Sets each row's byte to 255 for its nearest mean, in `colours` (k, n), which holds zeros.
EXPORT void nearest_bytes(const Job *job, unsigned char *colours) {
  for (int low = 0; low < job->n; low += ROWS) {
    int count = least(ROWS, job->n - low);
    nearest(job, low, count);
    EACH(row, count) colours[label_of(job, row) * job->n + low + row] = 255;
  }
}

// The two matrix products of data/arrays.py. Each keeps a tile of its result in registers. A tile that would reach past
// the last row takes that row again.

// `out` (k, n) is `left` (k, m) times `right` (m, n), whose rows are `step` numbers apart.
EXPORT void combine(const double *left, const double *right, int step, double *out, int k, int m, int n) {
  int whole = n - n % 8;
  for (int low = 0; low < whole; low += 8) {
    for (int c = 0; c < k; c += 2) {
      const int rows[2] = {c, least(c + 1, k - 1)};
      Pair sum[2][4];
      UNROLLED(r, 2) UNROLLED(p, 4) sum[r][p] = both(0);
      const double *cells = right + low, *first = left + rows[0] * m, *second = left + rows[1] * m;
      for (int f = 0; f < m; f++, cells += step) UNROLLED(p, 4) {
        Pair pair = ((const Pair *)cells)[p];
        sum[0][p] += first[f] * pair, sum[1][p] += second[f] * pair;
      }
      UNROLLED(r, 2) UNROLLED(p, 4)((Pair *)(out + rows[r] * n + low))[p] = sum[r][p];
    }
  }
  EACH(c, k) for (int row = whole; row < n; row++) {
    double sum = 0;
    EACH(f, m) sum += left[c * m + f] * right[f * step + row];
    out[c * n + row] = sum;
  }
}

// Each of `count` results (k, m) is a `left` (k, n) times the transpose of a `right` (m, n). The matrices of one side
// are a `leap` apart, and their rows a `step`.
EXPORT void accumulate(const double *left, int left_leap, int left_step, const double *right, int right_leap,
                       int right_step, double *out, int count, int k, int m, int n) {
  for (; count--; left += left_leap, right += right_leap, out += k * m) {
    for (int c = 0; c < k; c += 3) for (int f = 0; f < m; f += 3) {
      const double *a[3], *b[3];
      Pair sum[3][3];
      UNROLLED(i, 3) a[i] = left + least(c + i, k - 1) * left_step, b[i] = right + least(f + i, m - 1) * right_step;
      UNROLLED(i, 3) UNROLLED(j, 3) sum[i][j] = both(0);
      EACH(p, n / 2) UNROLLED(i, 3) UNROLLED(j, 3) sum[i][j] += ((const Pair *)a[i])[p] * ((const Pair *)b[j])[p];
      UNROLLED(i, 3) UNROLLED(j, 3) {
        double last = n % 2 ? a[i][n - 1] * b[j][n - 1] : 0;
        out[least(c + i, k - 1) * m + least(f + j, m - 1)] = sum[i][j][0] + sum[i][j][1] + last;
      }
    }
  }
}

// The two recursions of kernels/chain/sweeps.py in probabilities, for one chain. They take one cell after another, so
// a `linked` lane simply goes on from the one before. The arrays are (k, length, width), and `forward` has a step more.
// `begins` marks the cells that do not follow from the step before. `work` has room for 2 k numbers.
typedef struct {
  int k, length, width, linked;
  const unsigned char *begins;
  double *work;
} Lanes;

// `to` is `from` times the matrix whose entry (i, j) is at i x `down` + j x `across`, or its mean at a break.
static void carry(const double *from, const double *matrix, int down, int across, int k, int is_break, double *to) {
  EACH(j, k) {
    double sum = 0;
    if (is_break) EACH(i, k) sum += from[i] / k;
    else EACH(i, k) sum += from[i] * matrix[i * down + j * across];
    to[j] = sum;
  }
}

// Divides a message by its largest entry, which it returns.
static double rescale(const double *from, int k, double *to) {
  double largest = 0;
  EACH(i, k) largest = from[i] > largest ? from[i] : largest;
  EACH(i, k) to[i] = from[i] / largest;
  return largest;
}

static void sweep_forward(const Lanes *lanes, const double *transitions, const double *evidence, double *forward,
                          double *divisors) {
  int k = lanes->k, width = lanes->width, cells = lanes->length * width;
  double *message = lanes->work, *next = message + k;
  EACH(lane, width) {
    EACH(i, k) forward[i * (cells + width) + lane] = message[i] = lane && lanes->linked ? message[i] : 1;
    for (int cell = lane; cell < cells; cell += width) {
      carry(message, transitions, k, 1, k, lanes->begins[cell], next);
      EACH(i, k) next[i] *= evidence[i * cells + cell];
      divisors[cell] = rescale(next, k, message);
      EACH(i, k) forward[i * (cells + width) + width + cell] = message[i];
    }
  }
}

static void sweep_backward(const Lanes *lanes, const double *transitions, double *evidence, double *backward) {
  int k = lanes->k, width = lanes->width, cells = lanes->length * width;
  double *message = lanes->work, *ahead = message + k;
  for (int lane = width - 1; lane >= 0; lane--) {
    if (lane == width - 1 || !lanes->linked) EACH(i, k) message[i] = 1;
    for (int cell = cells - width + lane; cell >= 0; cell -= width) {
      EACH(i, k) backward[i * cells + cell] = message[i], ahead[i] = evidence[i * cells + cell] *= message[i];
      carry(ahead, transitions, 1, k, k, lanes->begins[cell], message);
      rescale(message, k, message);
    }
  }
}

// Both sweeps for each of `count` chains. `evidence` is multiplied by the backward messages, in place.
EXPORT void sweeps(const Lanes *lanes, int count, const double *transitions, double *evidence, double *forward,
                   double *backward, double *divisors) {
  int k = lanes->k, cells = lanes->length * lanes->width;
  EACH(chain, count) {
    const double *matrix = transitions + chain * k * k;
    double *own = evidence + chain * k * cells;
    sweep_forward(lanes, matrix, own, forward + chain * k * (cells + lanes->width), divisors + chain * cells);
    sweep_backward(lanes, matrix, own, backward + chain * k * cells);
  }
}
