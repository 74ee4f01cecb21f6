import { Field } from "../../components/Field";

interface Props {
  label: string;
  placeholder: string;
  saved: string;
  value: string;
  onChange: (value: string) => void;
}

export function SecretsField({ saved, ...props }: Props) {
  const help = saved
    ? "A name alone keeps its stored value; delete the line to remove it."
    : "Values are stored privately and never shown again.";
  return <Field code multiline minRows={2} maxRows={10} helperText={`One KEY=value per line. ${help}`} {...props} />;
}
