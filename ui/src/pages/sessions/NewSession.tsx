import type { Host } from "../../api/types.gen";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Pair } from "../../components/Pair";
import { Problem } from "../../components/Problem";
import { useForm } from "../../components/useForm";
import { openSession } from "./open";

export function NewSession({ hosts, onClose }: { hosts: Host[]; onClose: () => void }) {
  const first = hosts.find((host) => host.default) ?? hosts[0];
  const { form, bind } = useForm({ host: first?.name ?? "", container: "", shell: "", user: "", workingDir: "" });
  return (
    <FormDialog title="New session" submit="Open" onSubmit={() => openSession(form)} onClose={onClose}>
      <Problem severity="info">{!first && "No host allows shells. On the Hosts page, give one Shell access."}</Problem>
      <Field required label="Host" helperText="Your sessions follow the same rules as an assistant's." {...bind("host")}>
        {hosts.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </Field>
      <Field required autoFocus label="Container" placeholder="Name or ID" {...bind("container")} />
      <Pair>
        <Field label="Shell" placeholder="Automatic" {...bind("shell")} />
        <Field label="User" placeholder="Automatic" {...bind("user")} />
      </Pair>
      <Field label="Working directory" placeholder="Automatic" {...bind("workingDir")} />
    </FormDialog>
  );
}
