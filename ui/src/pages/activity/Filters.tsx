import { Stack } from "@mui/material";
import type { HostList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Field } from "../../components/Field";
import { outcomes } from "./outcomes";

export type Filter = Record<"text" | "host" | "outcome", string>;

const menu = { flex: { xs: "1 1 0", sm: "0 0 180px" } };

export function Filters({ value, onChange }: { value: Filter; onChange: (filter: Filter) => void }) {
  const hosts = useResource<HostList>("/hosts", "hosts").data?.hosts ?? [];
  const bind = (key: keyof Filter) => ({ value: value[key], onChange: (text: string) => onChange({ ...value, [key]: text }) });
  return (
    <Stack direction="row" sx={{ flexWrap: { xs: "wrap", sm: "nowrap" }, gap: 1.5, mt: 1 }}>
      <Field type="search" label="Search" placeholder="Tool, container, command or assistant" {...bind("text")} />
      <Field label="Host" sx={menu} {...bind("host")}>
        <option value="">All hosts</option>
        {hosts.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </Field>
      <Field label="Outcome" sx={menu} {...bind("outcome")}>
        <option value="">All outcomes</option>
        {Object.entries(outcomes).map(([outcome, { label }]) => (
          <option key={outcome} value={outcome}>
            {label}
          </option>
        ))}
      </Field>
    </Stack>
  );
}
