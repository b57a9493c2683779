import { setKeys } from "./api/keys";
import { Field, Form } from "./ui/form";
import { Notice } from "./ui/states";

/** `refusal` is what the server said of the keys that were last given. */
export function SignIn({ refusal }: { refusal?: string }) {
  return (
    <main class="card sign-in">
      <img src="icon.svg" alt="" />
      <h1>Sign in to Nixie</h1>
      {isSecureContext ? (
        <Form onSubmit={(value) => setKeys({ accessKeyId: value("id"), secretAccessKey: value("secret") })}>
          <p class="muted">This server asks for keys. The secret signs each request, and never leaves this tab.</p>
          {refusal && <Notice tone="bad">{refusal}</Notice>}
          <Field label="Access key id" name="id" required pattern="\s*[!-~]+\s*" autocomplete="username" autofocus />
          <Field label="Secret access key" name="secret" type="password" required autocomplete="current-password" />
          <button class="primary">Sign in</button>
        </Form>
      ) : (
        <Notice tone="warn">
          This server asks for keys, but the page is not a secure context, so the browser cannot sign requests. Open the
          console over HTTPS, or at localhost through an SSH tunnel.
        </Notice>
      )}
    </main>
  );
}
