# PIPELINE DEFINITION
# Name: tessvet-update
# Description: Fetch and classify every released TESS sector that has no complete catalogue.
# Inputs:
#    archive: str [Default: '']
#    attempts: int [Default: 5.0]
#    bucket_endpoint: str [Default: '']
#    connections: int [Default: 8.0]
#    keep_raw_sectors: int [Default: -1.0]
#    model: str [Default: 'models:/tessvet@champion']
#    multi_sector: bool [Default: False]
#    shard_count: int [Default: 4.0]
#    since: int [Default: 0.0]
#    store: str [Default: 's3://tessvet/store']
#    timeout: float [Default: 60.0]
# Outputs:
#    Output: str
components:
  comp-begin-update:
    executorLabel: exec-begin-update
    inputDefinitions:
      parameters:
        archive:
          parameterType: STRING
        attempts:
          parameterType: NUMBER_INTEGER
        bucket_endpoint:
          parameterType: STRING
        connections:
          parameterType: NUMBER_INTEGER
        keep_raw_sectors:
          parameterType: NUMBER_INTEGER
        model:
          parameterType: STRING
        multi_sector:
          parameterType: BOOLEAN
        shard_count:
          parameterType: NUMBER_INTEGER
        since:
          parameterType: NUMBER_INTEGER
        store:
          parameterType: STRING
        timeout:
          parameterType: NUMBER_DOUBLE
    outputDefinitions:
      parameters:
        due_count:
          parameterType: NUMBER_INTEGER
        fetch_shards:
          parameterType: LIST
        shards:
          parameterType: LIST
        update_id:
          parameterType: STRING
  comp-condition-1:
    dag:
      tasks:
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          inputs:
            parameters:
              pipelinechannel--due_count:
                componentInputParameter: pipelinechannel--due_count
              pipelinechannel--fetch_shards:
                componentInputParameter: pipelinechannel--fetch_shards
              pipelinechannel--store:
                componentInputParameter: pipelinechannel--store
              pipelinechannel--update_id:
                componentInputParameter: pipelinechannel--update_id
          parameterIterator:
            itemInput: pipelinechannel--fetch_shards-loop-item
            items:
              inputParameter: pipelinechannel--fetch_shards
          taskInfo:
            name: each-fetch-shard
        for-loop-3:
          componentRef:
            name: comp-for-loop-3
          dependentTasks:
          - plan-update
          inputs:
            parameters:
              pipelinechannel--due_count:
                componentInputParameter: pipelinechannel--due_count
              pipelinechannel--shards:
                componentInputParameter: pipelinechannel--shards
              pipelinechannel--store:
                componentInputParameter: pipelinechannel--store
              pipelinechannel--update_id:
                componentInputParameter: pipelinechannel--update_id
          parameterIterator:
            itemInput: pipelinechannel--shards-loop-item
            items:
              inputParameter: pipelinechannel--shards
          taskInfo:
            name: each-shard
        plan-update:
          cachingOptions: {}
          componentRef:
            name: comp-plan-update
          dependentTasks:
          - for-loop-2
          inputs:
            parameters:
              store:
                componentInputParameter: pipelinechannel--store
              update_id:
                componentInputParameter: pipelinechannel--update_id
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: plan-update
    inputDefinitions:
      parameters:
        pipelinechannel--due_count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--fetch_shards:
          parameterType: LIST
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--store:
          parameterType: STRING
        pipelinechannel--update_id:
          parameterType: STRING
  comp-condition-1-2:
    dag:
      tasks:
        fail:
          cachingOptions: {}
          componentRef:
            name: comp-fail
          inputs:
            parameters:
              reasons:
                componentInputParameter: pipelinechannel--reasons
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
          taskInfo:
            name: fail
    inputDefinitions:
      parameters:
        pipelinechannel--outcome:
          parameterType: STRING
        pipelinechannel--reasons:
          parameterType: STRING
  comp-fail:
    executorLabel: exec-fail
    inputDefinitions:
      parameters:
        reasons:
          parameterType: STRING
  comp-fail-if-a-search-run-did:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1-2
          inputs:
            parameters:
              pipelinechannel--outcome:
                componentInputParameter: outcome
              pipelinechannel--reasons:
                componentInputParameter: reasons
          taskInfo:
            name: a-search-run-failed
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--outcome'] == 'failed'
    inputDefinitions:
      parameters:
        outcome:
          parameterType: STRING
        reasons:
          parameterType: STRING
  comp-fetch-and-preprocess:
    dag:
      tasks:
        condition-1:
          componentRef:
            name: comp-condition-1
          inputs:
            parameters:
              pipelinechannel--due_count:
                componentInputParameter: due_count
              pipelinechannel--fetch_shards:
                componentInputParameter: fetch_shards
              pipelinechannel--shards:
                componentInputParameter: shards
              pipelinechannel--store:
                componentInputParameter: store
              pipelinechannel--update_id:
                componentInputParameter: update_id
          taskInfo:
            name: something-is-due
          triggerPolicy:
            condition: int(inputs.parameter_values['pipelinechannel--due_count'])
              > 0
    inputDefinitions:
      parameters:
        due_count:
          parameterType: NUMBER_INTEGER
        fetch_shards:
          parameterType: LIST
        shards:
          parameterType: LIST
        store:
          parameterType: STRING
        update_id:
          parameterType: STRING
  comp-fetch-shard:
    executorLabel: exec-fetch-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
        store:
          parameterType: STRING
        update_id:
          parameterType: STRING
  comp-finish-update:
    executorLabel: exec-finish-update
    inputDefinitions:
      parameters:
        store:
          parameterType: STRING
        update_id:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        counts:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
        outcome:
          parameterType: STRING
        reasons:
          parameterType: STRING
  comp-for-loop-2:
    dag:
      tasks:
        fetch-shard:
          cachingOptions: {}
          componentRef:
            name: comp-fetch-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--fetch_shards-loop-item
              store:
                componentInputParameter: pipelinechannel--store
              update_id:
                componentInputParameter: pipelinechannel--update_id
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: fetch-shard
    inputDefinitions:
      parameters:
        pipelinechannel--due_count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--fetch_shards:
          parameterType: LIST
        pipelinechannel--fetch_shards-loop-item:
          parameterType: STRING
        pipelinechannel--store:
          parameterType: STRING
        pipelinechannel--update_id:
          parameterType: STRING
  comp-for-loop-3:
    dag:
      tasks:
        preprocess-update-shard:
          cachingOptions: {}
          componentRef:
            name: comp-preprocess-update-shard
          inputs:
            parameters:
              shard:
                componentInputParameter: pipelinechannel--shards-loop-item
              store:
                componentInputParameter: pipelinechannel--store
              update_id:
                componentInputParameter: pipelinechannel--update_id
          retryPolicy:
            backoffDuration: 10s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 2
          taskInfo:
            name: preprocess-update-shard
    inputDefinitions:
      parameters:
        pipelinechannel--due_count:
          parameterType: NUMBER_INTEGER
        pipelinechannel--shards:
          parameterType: LIST
        pipelinechannel--shards-loop-item:
          parameterType: STRING
        pipelinechannel--store:
          parameterType: STRING
        pipelinechannel--update_id:
          parameterType: STRING
  comp-plan-update:
    executorLabel: exec-plan-update
    inputDefinitions:
      parameters:
        store:
          parameterType: STRING
        update_id:
          parameterType: STRING
  comp-preprocess-update-shard:
    executorLabel: exec-preprocess-update-shard
    inputDefinitions:
      parameters:
        shard:
          parameterType: STRING
        store:
          parameterType: STRING
        update_id:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-begin-update:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - begin_update
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef begin_update(\n    store: str,\n    model: str,\n    since: int,\n\
          \    multi_sector: bool,\n    keep_raw_sectors: int,\n    shard_count: int,\n\
          \    connections: int,\n    timeout: float,\n    attempts: int,\n    archive:\
          \ str,\n    bucket_endpoint: str,\n) -> NamedTuple(\"Begun\", update_id=str,\
          \ due_count=int, fetch_shards=list[str], shards=list[str]):  # type: ignore[valid-type]\n\
          \    \"\"\"Find the search runs that are due, and pin the model.\"\"\"\n\
          \    from tessvet.stages.update import steps as update\n\n    return update.begin_update(\n\
          \        store,\n        model=model,\n        since=since,\n        multi_sector=multi_sector,\n\
          \        keep_raw_sectors=keep_raw_sectors,\n        shard_count=shard_count,\n\
          \        connections=connections,\n        timeout_seconds=timeout,\n  \
          \      attempts=attempts,\n        archive=archive,\n        bucket_endpoint=bucket_endpoint,\n\
          \    )\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-fail:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fail
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fail(reasons: str) -> None:\n    \"\"\"Fail the pipeline's run.\
          \ It is a step of its own because a step that fails loses its artifacts.\"\
          \"\"\n    raise SystemExit(reasons)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-fetch-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fetch_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fetch_shard(store: str, update_id: str, shard: str) -> None:\n\
          \    \"\"\"Download one shard's stars.\"\"\"\n    import logging\n\n   \
          \ from tessvet.stages.update import steps as update\n\n    logging.getLogger(\"\
          httpx\").setLevel(logging.WARNING)  # or it logs each of thousands of requests\n\
          \    update.fetch_shard(store, update_id, int(shard))\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 1.0
          cpuRequest: 0.25
          memoryLimit: 2.147483648
          memoryRequest: 0.536870912
          resourceCpuLimit: '1'
          resourceCpuRequest: 250m
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 512Mi
    exec-finish-update:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - finish_update
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef finish_update(store: str, update_id: str, summary: Output[Markdown],\
          \ counts: Output[Metrics]) -> NamedTuple(  # type: ignore[valid-type]\n\
          \    \"Finished\", outcome=str, reasons=str\n):\n    \"\"\"Score, publish\
          \ the catalogues and say how each search run ended.\"\"\"\n    import json\n\
          \    import textwrap\n    from pathlib import Path\n\n    from tessvet.stages.records\
          \ import Outcome\n    from tessvet.stages.update import steps as update\n\
          \    from tessvet.storage import as_json\n\n    finished = update.finish_update(store,\
          \ update_id)\n    # An indented block, in which the archive's words are\
          \ not read as Markdown.\n    block = textwrap.indent(json.dumps(as_json(finished),\
          \ indent=2), \"    \")\n    Path(summary.path).write_text(f\"# {finished.outcome}\\\
          n\\n{block}\\n\")\n    for name in (\"tces\", \"likely_planets\", \"new_candidates\"\
          , \"unreadable\"):\n        counts.log_metric(name, sum(getattr(result,\
          \ name) for result in finished.published))\n    reasons = [f\"{run}: {result.reason}\"\
          \ for run, result in finished.runs.items() if result.outcome is Outcome.FAILED]\n\
          \    return finished.outcome.value, textwrap.shorten(\"; \".join(reasons),\
          \ 2000)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-plan-update:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan_update
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan_update(store: str, update_id: str) -> None:\n    \"\"\"\
          Match each run's TCEs to the fetched files.\"\"\"\n    from tessvet.stages.update\
          \ import steps as update\n\n    update.plan_update(store, update_id)\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 1.0
          memoryLimit: 17.179869184
          memoryRequest: 2.147483648
          resourceCpuLimit: '2'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 16Gi
          resourceMemoryRequest: 2Gi
    exec-preprocess-update-shard:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - preprocess_update_shard
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef preprocess_update_shard(store: str, update_id: str, shard: str)\
          \ -> None:\n    \"\"\"Make the views of one shard's stars.\"\"\"\n    from\
          \ tessvet.stages.update import steps as update\n\n    update.preprocess_update_shard(store,\
          \ update_id, int(shard))\n\n"
        image: localhost/tessvet:0.1.0
        resources:
          cpuLimit: 2.0
          cpuRequest: 0.5
          memoryLimit: 4.294967296
          memoryRequest: 1.073741824
          resourceCpuLimit: '2'
          resourceCpuRequest: 500m
          resourceMemoryLimit: 4Gi
          resourceMemoryRequest: 1Gi
pipelineInfo:
  description: Fetch and classify every released TESS sector that has no complete
    catalogue.
  name: tessvet-update
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: outcome
            producerSubtask: finish-update
    tasks:
      begin-update:
        cachingOptions: {}
        componentRef:
          name: comp-begin-update
        inputs:
          parameters:
            archive:
              componentInputParameter: archive
            attempts:
              componentInputParameter: attempts
            bucket_endpoint:
              componentInputParameter: bucket_endpoint
            connections:
              componentInputParameter: connections
            keep_raw_sectors:
              componentInputParameter: keep_raw_sectors
            model:
              componentInputParameter: model
            multi_sector:
              componentInputParameter: multi_sector
            shard_count:
              componentInputParameter: shard_count
            since:
              componentInputParameter: since
            store:
              componentInputParameter: store
            timeout:
              componentInputParameter: timeout
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: begin-update
      fail-if-a-search-run-did:
        cachingOptions: {}
        componentRef:
          name: comp-fail-if-a-search-run-did
        dependentTasks:
        - finish-update
        inputs:
          parameters:
            outcome:
              taskOutputParameter:
                outputParameterKey: outcome
                producerTask: finish-update
            reasons:
              taskOutputParameter:
                outputParameterKey: reasons
                producerTask: finish-update
        taskInfo:
          name: fail-if-a-search-run-did
      fetch-and-preprocess:
        cachingOptions: {}
        componentRef:
          name: comp-fetch-and-preprocess
        dependentTasks:
        - begin-update
        inputs:
          parameters:
            due_count:
              taskOutputParameter:
                outputParameterKey: due_count
                producerTask: begin-update
            fetch_shards:
              taskOutputParameter:
                outputParameterKey: fetch_shards
                producerTask: begin-update
            shards:
              taskOutputParameter:
                outputParameterKey: shards
                producerTask: begin-update
            store:
              componentInputParameter: store
            update_id:
              taskOutputParameter:
                outputParameterKey: update_id
                producerTask: begin-update
        taskInfo:
          name: fetch-and-preprocess
      finish-update:
        cachingOptions: {}
        componentRef:
          name: comp-finish-update
        dependentTasks:
        - begin-update
        - fetch-and-preprocess
        inputs:
          parameters:
            store:
              componentInputParameter: store
            update_id:
              taskOutputParameter:
                outputParameterKey: update_id
                producerTask: begin-update
        retryPolicy:
          backoffDuration: 10s
          backoffFactor: 2.0
          backoffMaxDuration: 3600s
          maxRetryCount: 2
        taskInfo:
          name: finish-update
  inputDefinitions:
    parameters:
      archive:
        defaultValue: ''
        description: URL of a mirror. Empty for MAST.
        isOptional: true
        parameterType: STRING
      attempts:
        defaultValue: 5.0
        description: Tries for each download.
        isOptional: true
        parameterType: NUMBER_INTEGER
      bucket_endpoint:
        defaultValue: ''
        description: S3 endpoint of a copy of MAST's public bucket. Empty for AWS,
          or with a mirror for none.
        isOptional: true
        parameterType: STRING
      connections:
        defaultValue: 8.0
        description: Downloads at a time, over all pods, from 1 to 32.
        isOptional: true
        parameterType: NUMBER_INTEGER
      keep_raw_sectors:
        defaultValue: -1.0
        description: Keep the downloads of only this many of the newest sectors. -1
          keeps all.
        isOptional: true
        parameterType: NUMBER_INTEGER
      model:
        defaultValue: models:/tessvet@champion
        description: A models:/ URI, an s3:// folder or "bundled". An alias is resolved
          once a run.
        isOptional: true
        parameterType: STRING
      multi_sector:
        defaultValue: false
        description: Also the multi-sector runs, which can take hundreds of GB.
        isOptional: true
        parameterType: BOOLEAN
      shard_count:
        defaultValue: 4.0
        description: Pods that share the work, from 1 to 64. The result does not depend
          on it.
        isOptional: true
        parameterType: NUMBER_INTEGER
      since:
        defaultValue: 0.0
        description: First sector, at about 7 GB a sector. 0 is the store's starting
          sector, which is the newest at first.
        isOptional: true
        parameterType: NUMBER_INTEGER
      store:
        defaultValue: s3://tessvet/store
        description: The s3:// prefix for data and catalogues. Keys come from the
          cluster's secret; never type one here.
        isOptional: true
        parameterType: STRING
      timeout:
        defaultValue: 60.0
        description: Seconds that a connection may be silent.
        isOptional: true
        parameterType: NUMBER_DOUBLE
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-begin-update:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-fail:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-fetch-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-finish-update:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-plan-update:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-preprocess-update-shard:
          configMapAsEnv:
          - configMapName: tessvet
            configMapNameParameter:
              runtimeValue:
                constant: tessvet
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: AWS_ENDPOINT_URL
            - configMapKey: AWS_DEFAULT_REGION
              envVar: AWS_DEFAULT_REGION
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /tmp
            volumeName: tmp
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 1Gi
            volumeName: shared-memory
          podMetadata:
            labels:
              app.kubernetes.io/name: tessvet-task
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: tessvet-s3
            secretNameParameter:
              runtimeValue:
                constant: tessvet-s3
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
