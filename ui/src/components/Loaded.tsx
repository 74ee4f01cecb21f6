import { Button, Skeleton } from "@mui/material";
import type { ReactNode } from "react";
import type { Resource } from "../api/useResource";
import { Card } from "./Card";
import { Problem } from "./Problem";

/** Renders a resource's data, with a placeholder until it comes and the reason if it does not. */
export function Loaded<T>({ resource, children }: { resource: Resource<T>; children: (data: T) => ReactNode }) {
  const { data, error, reload } = resource;
  const retry = (
    <Button variant="text" color="inherit" size="small" onClick={reload}>
      Try again
    </Button>
  );
  return (
    <>
      <Problem action={retry}>{error}</Problem>
      {data !== undefined && children(data)}
      {data === undefined && !error && (
        <Card role="progressbar" aria-label="Loading" sx={{ p: 2 }}>
          <Skeleton width="25%" />
          <Skeleton width="55%" />
        </Card>
      )}
    </>
  );
}
