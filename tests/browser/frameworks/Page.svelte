<script>
  let clicks = $state(0);
  $effect(() => void (window.hydrated = true));
</script>

<svelte:head><meta charset="utf-8" /><title>Notes</title></svelte:head>
<main>
  <ol id="b_results">
    {#each ["A result"] as title}
      <li class="b_algo"><h2><a href="https://a.example/">{title}</a></h2></li>
    {/each}
  </ol>
</main>
<input />
<button onclick={() => clicks++}>Clicks: {clicks}</button>
