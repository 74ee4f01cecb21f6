import { LinearProgress, Skeleton, Stack, Typography } from "@mui/material";
import type { Pool, PoolList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { count, facts } from "../../format";

const pollMs = 3000;

function Load({ pool: { pool, php, workers, busy, queued, maxChildren } }: { pool: Pool }) {
  const limit = maxChildren ?? workers;
  const share = Math.min((busy ?? 0) / Math.max(limit, 1), 1);
  const text = facts(
    busy === undefined ? count(workers, "worker") : `${busy} of ${limit} busy`,
    Boolean(queued) && `${queued ?? 0} queued`,
  );
  const color = share === 1 ? "error" : share >= 0.75 ? "warning" : "primary";
  return (
    <div>
      <Stack direction="row" sx={{ justifyContent: "space-between", gap: 1, mb: 0.5 }}>
        <Typography variant="body2" color="textSecondary" noWrap>
          {facts(pool, php && `PHP ${php}`)}
        </Typography>
        <Typography variant="body2" sx={{ flex: "none" }}>
          {text}
        </Typography>
      </Stack>
      {busy !== undefined && (
        <LinearProgress
          variant="determinate"
          value={share * 100}
          color={color}
          aria-label={`Load of pool ${pool}`}
          aria-valuetext={text}
          sx={{ height: 6, borderRadius: 3, bgcolor: "divider" }}
        />
      )}
    </div>
  );
}

export function Pools({ path }: { path: string }) {
  const { data, error } = useResource<PoolList>(`${path}/pools`, pollMs);
  if (!data && !error) return <Skeleton />;
  if (error || !data?.pools.length) {
    return (
      <Typography variant="body2" color="textSecondary">
        {error ?? data?.verdict}
      </Typography>
    );
  }
  return (
    <Stack title={data.verdict} sx={{ gap: 1 }}>
      {data.pools.map((pool, i) => (
        <Load key={i} pool={pool} />
      ))}
      {data.pools.some((pool) => pool.queued) && (
        <Typography variant="body2" color="textSecondary">
          {data.verdict}
        </Typography>
      )}
    </Stack>
  );
}
