import { type Matrix, scaled, transpose } from '../dense/matrix.js';
import { vectorOf } from '../dense/vector.js';
import { lazy } from '../lazy.js';
import { type Direction, type Factor, reciprocals, type Stage, stageOf } from './stage.js';

/** y = basis·((x − shift) / scale) / units. An axis whose unit is 0 gives 0. */
export interface Coordinates {
  readonly shift: Float64Array;
  readonly scale?: Float64Array;
  /** Orthonormal rows. */
  readonly basis?: Matrix;
  readonly units?: Float64Array;
}

export function coordinateStage({ shift, scale, basis, units }: Coordinates, direction: Direction): Stage {
  const isForward = direction === 'forward';
  const gains = (values?: Float64Array) => (isForward ? values && reciprocals(values) : values);
  return stageOf({
    [isForward ? 'shift' : 'offset']: shift,
    factors: basis ? [(isForward ? projection : weighted)(basis, gains(units), gains(scale))] : [],
    diagonal: basis ? undefined : (gains(scale) ?? shift.map(() => 1)),
  });
}

/** Multiplies the centred, scaled row by `gains` along the components, and by `outside` across them. */
export function stretchingStage(
  { components, mean, scale }: { components: Matrix; mean: Float64Array; scale?: Float64Array },
  gains: Float64Array,
  outside: number,
): Stage {
  const byColumn = scale && reciprocals(scale);
  return stageOf({
    shift: mean,
    factors: [
      projection(
        components,
        gains.map((gain) => gain - outside),
        byColumn,
      ),
      components,
    ],
    diagonal: outside === 0 ? undefined : vectorOf(mean.length, (j) => outside * (byColumn?.[j] ?? 1)),
  });
}

/** Gives a row's coordinates along the basis. One sample needs no transposed copy, so a model answers its first at once. */
export function projection(basis: Matrix, byAxis?: Float64Array, byColumn?: Float64Array): Factor {
  const data = lazy(() => transpose(weighted(basis, byAxis, byColumn)).data);
  return {
    rows: basis.columns,
    columns: basis.rows,
    projects: { basis, byAxis, byColumn },
    get data() {
      return data();
    },
  };
}

/** The basis itself, not a copy, when there is nothing to weigh it by. */
export function weighted(basis: Matrix, byRow?: Float64Array, byColumn?: Float64Array): Matrix {
  return byRow || byColumn ? scaled(basis, byRow, byColumn) : basis;
}
