"""Products of a few long rows, over their values from `start` to `stop`.

BLAS is slower on such shapes, and cannot sum rows of single precision in double without a copy.
"""

from varsieve.engine.core.arrays import Floats
from varsieve.engine.kernels.compiler import kernel

_BLOCK = 1024  # Values of a row that are worked on while they are in the nearest cache.


@kernel
def add_product(total: Floats, weights: Floats, rows: Floats, start: int, stop: int) -> None:
    """total += weights @ rows, in tiles of two by four."""
    count, paired = weights.shape[1], len(weights) // 2 * 2
    for first in range(start, stop, _BLOCK):
        span = slice(first, min(first + _BLOCK, stop))
        for j in range(0, count - 3, 4):
            a, b, c, d = rows[j][span], rows[j + 1][span], rows[j + 2][span], rows[j + 3][span]
            for i in range(0, paired, 2):
                line, twin, w, v = total[i][span], total[i + 1][span], weights[i], weights[i + 1]
                wa, wb, wc, wd = w[j], w[j + 1], w[j + 2], w[j + 3]
                va, vb, vc, vd = v[j], v[j + 1], v[j + 2], v[j + 3]
                for n in range(len(line)):
                    an, bn, cn, dn = a[n], b[n], c[n], d[n]
                    line[n] += wa * an + wb * bn + wc * cn + wd * dn
                    twin[n] += va * an + vb * bn + vc * cn + vd * dn
            for i in range(paired, len(weights)):
                line, w = total[i][span], weights[i]
                wa, wb, wc, wd = w[j], w[j + 1], w[j + 2], w[j + 3]
                for n in range(len(line)):
                    line[n] += wa * a[n] + wb * b[n] + wc * c[n] + wd * d[n]
        for j in range(count - count % 4, count):
            for i in range(len(weights)):
                line, weight, a = total[i][span], weights[i, j], rows[j][span]
                for n in range(len(line)):
                    line[n] += weight * a[n]


@kernel
def add_cross(
    total: Floats, these: Floats, those: Floats, start: int, stop: int, is_symmetric: bool
) -> None:
    """total += these @ those.T, in the precision of `total` and in tiles of four by four."""
    (height, width), cast = total.shape, total.dtype.type
    for first in range(start, stop, _BLOCK):
        span = slice(first, min(first + _BLOCK, stop))
        for i in range(0, height, 4):
            aa, bb, cc, dd = _four(these, i, height, span)
            for j in range(0, i + 1 if is_symmetric else width, 4):
                pp, qq, rr, tt = _four(those, j, width, span)
                ap = aq = ar = at = bp = bq = br = bt = cast(0)
                cp = cq = cr = ct = dp = dq = dr = dt = cast(0)
                for n in range(len(aa)):
                    a, b, c, d = cast(aa[n]), cast(bb[n]), cast(cc[n]), cast(dd[n])
                    p, q, r, t = cast(pp[n]), cast(qq[n]), cast(rr[n]), cast(tt[n])
                    ap, aq, ar, at = ap + a * p, aq + a * q, ar + a * r, at + a * t
                    bp, bq, br, bt = bp + b * p, bq + b * q, br + b * r, bt + b * t
                    cp, cq, cr, ct = cp + c * p, cq + c * q, cr + c * r, ct + c * t
                    dp, dq, dr, dt = dp + d * p, dq + d * q, dr + d * r, dt + d * t
                tile = (ap, aq, ar, at), (bp, bq, br, bt), (cp, cq, cr, ct), (dp, dq, dr, dt)
                for down in range(min(4, height - i)):
                    for across in range(min(4, width - j)):
                        total[i + down, j + across] += tile[down][across]
    for i in range(height if is_symmetric else 0):
        for j in range(i):
            total[j, i] = total[i, j]


@kernel
def _four(rows: Floats, at: int, count: int, span: slice) -> tuple[Floats, Floats, Floats, Floats]:
    """Past the end, the last row stands in."""
    second, third, fourth = min(at + 1, count - 1), min(at + 2, count - 1), min(at + 3, count - 1)
    return rows[at][span], rows[second][span], rows[third][span], rows[fourth][span]
