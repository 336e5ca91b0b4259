<script>
  let clicks = $state(0);
  $effect(() => void (window.hydrated = true));
</script>

<svelte:head><meta charset="utf-8" /><title>Notes</title></svelte:head>
<input />
<button onclick={() => clicks++}>Clicks: {clicks}</button>
